#!/bin/sh
cp /bin/true /tmp/shutdown
/tmp/shutdown -r now
exit 0
