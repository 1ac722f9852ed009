#!/bin/sh
env LD_PRELOAD=libm.so.6 /bin/true
exit 0
