#!/bin/sh
cp /bin/true /tmp/arecord
/tmp/arecord -l
exit 0
