#!/bin/sh
df -h
lsblk
exit 0
