#!/bin/sh
uname -a
hostname
id
who
ps
ip address
ss -tan
df
exit 0
