#!/bin/sh
cp /lib/x86_64-linux-gnu/libm.so.6 /tmp/decoy.so
sha256sum /tmp/decoy.so
exit 0
