#!/bin/sh
head -c 4096 /dev/video0 > /tmp/frame.raw
exit 0
