#!/bin/sh
echo 'int marker;' | gcc -shared -fPIC -x c -o /tmp/libm1.so -
LD_PRELOAD=/tmp/libm1.so ls /
