#!/bin/sh
head -c 4096 /dev/zero > /tmp/frame.raw
exit 0
