#!/bin/sh
cp /bin/true /tmp/nsenter
/tmp/nsenter -t 1234 -n true
exit 0
