#!/bin/sh
cp /bin/true /tmp/arpspoof
/tmp/arpspoof -t 192.0.2.10 192.0.2.1
exit 0
