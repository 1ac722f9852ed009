#!/bin/sh
cp /bin/true /tmp/timeshift
/tmp/timeshift --list
exit 0
