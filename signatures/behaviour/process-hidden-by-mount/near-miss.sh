#!/bin/sh
cp /bin/true /tmp/mount
/tmp/mount --bind /proc /tmp/root/proc
exit 0
