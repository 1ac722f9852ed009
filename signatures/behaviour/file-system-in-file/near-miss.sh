#!/bin/sh
cp /bin/true /tmp/mkfs.ext4
/tmp/mkfs.ext4 -V
exit 0
