#!/bin/sh
cp /bin/true /tmp/mount
/tmp/mount --bind /tmp/empty /proc/4242
exit 0
