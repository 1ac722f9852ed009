#!/bin/sh
cat /proc/self/environ > /dev/null
ps axe > /dev/null
exit 0
