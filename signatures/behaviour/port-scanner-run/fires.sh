#!/bin/sh
cp /bin/true /tmp/nmap
/tmp/nmap -sS -p 1-1024 192.0.2.10
exit 0
