#!/bin/sh
cat /proc/[0-9]*/environ > /dev/null 2>&1
exit 0
