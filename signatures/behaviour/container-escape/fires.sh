#!/bin/sh
cp /bin/true /tmp/nsenter
/tmp/nsenter -t 1 -m true
exit 0
