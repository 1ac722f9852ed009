#!/bin/sh
uname -a
cat /etc/os-release
lscpu
uptime
