#!/bin/sh
uname -s
uname -m
uname -r
id -u
id -g
df /
df /tmp
exit 0
