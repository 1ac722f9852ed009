#!/bin/sh
lsmod
modprobe dummy
exit 0
