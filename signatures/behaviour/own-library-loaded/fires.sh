#!/bin/sh
cp /lib/x86_64-linux-gnu/libm.so.6 /tmp/decoy.so
LD_PRELOAD=/tmp/decoy.so /bin/true
exit 0
