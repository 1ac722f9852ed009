#!/bin/sh
cp /bin/true /tmp/qemu-system-x86_64
/tmp/qemu-system-x86_64 --version
exit 0
