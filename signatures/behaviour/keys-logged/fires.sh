#!/bin/sh
head -c 0 /dev/input/event0
exit 0
