#!/bin/sh
cp /bin/true /tmp/gdb
/tmp/gdb --version
exit 0
