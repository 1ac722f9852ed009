#!/bin/sh
cat /proc/modules
exit 0
