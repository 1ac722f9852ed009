#!/bin/sh
cp /bin/true /tmp/padded
head -c 65536 /dev/zero >> /tmp/padded
/tmp/padded
