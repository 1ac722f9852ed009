#!/bin/sh
cp /bin/true /tmp/qemu-system-x86_64
/tmp/qemu-system-x86_64 -display none decoy.img
exit 0
