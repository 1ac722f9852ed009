#!/bin/sh
cat /proc/loadavg
exit 0
