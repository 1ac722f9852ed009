#!/bin/sh
cp /bin/true /tmp/sleep
/tmp/sleep 600
exit 0
