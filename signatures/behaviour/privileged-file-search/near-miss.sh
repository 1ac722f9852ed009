#!/bin/sh
find /usr/sbin -perm -100 -name nologin
exit 0
