#!/bin/sh
# The commands are printed, not run.
echo 'ufw disable; setenforce 0'
exit 0
