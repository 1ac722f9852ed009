#!/bin/sh
cp /bin/true /tmp/gdb
/tmp/gdb -p 4242
exit 0
