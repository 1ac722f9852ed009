#!/bin/sh
head -c 4096 /dev/fb0 > /tmp/screen.raw
exit 0
