#!/bin/sh
cat /etc/ld.so.preload
LD_PRELOAD=libm.so.6 /bin/true
exit 0
