#!/bin/sh
cat /proc/self/maps > /dev/null
exit 0
