#!/bin/sh
find /usr/bin /usr/sbin -perm -4000 -type f
