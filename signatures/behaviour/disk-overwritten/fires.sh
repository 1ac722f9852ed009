#!/bin/sh
# Opens the disk and writes nothing.
dd if=/dev/null of=/dev/sda count=0 conv=notrunc
exit 0
