#!/bin/sh
cat /proc/bus/input/devices
exit 0
