#!/bin/sh
cp /bin/true /tmp/shutdown
/tmp/shutdown -c
exit 0
