#!/bin/sh
cp /bin/true /tmp/wipefs
/tmp/wipefs -a /dev/sdz
exit 0
