#!/bin/sh
cp /bin/true /tmp/wipefs
/tmp/wipefs /dev/sdz
exit 0
