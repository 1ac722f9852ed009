#!/bin/sh
find /usr/sbin -perm -4000 -type f
exit 0
