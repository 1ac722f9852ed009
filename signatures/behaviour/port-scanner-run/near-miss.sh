#!/bin/sh
cp /bin/true /tmp/nmap
/tmp/nmap --version
exit 0
