#!/bin/sh
cp /bin/true /tmp/busctl
/tmp/busctl list
exit 0
