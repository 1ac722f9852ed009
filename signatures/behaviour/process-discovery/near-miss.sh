#!/bin/sh
cat /proc/self/status
exit 0
