#!/bin/sh
whoami
uname -a
ps ax
ip address
df
exit 0
