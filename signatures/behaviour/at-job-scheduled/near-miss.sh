#!/bin/sh
cp /bin/true /tmp/at
/tmp/at -l
exit 0
