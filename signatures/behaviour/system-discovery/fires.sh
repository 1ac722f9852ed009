#!/bin/sh
uname -a
cat /etc/os-release
exit 0
