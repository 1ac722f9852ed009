#!/bin/sh
id
uname -a
ps ax
ip address
cat /etc/passwd
sudo -n -l
exit 0
