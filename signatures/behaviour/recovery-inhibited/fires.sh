#!/bin/sh
cp /bin/true /tmp/timeshift
/tmp/timeshift --delete-all
exit 0
