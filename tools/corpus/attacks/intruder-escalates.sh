#!/bin/sh
# Imitates an intruder who looks for a way to root, finds sudo, and leaves a setuid stand-in for later.
# T1069.001 T1083 T1548.003 T1548.001
id
find /usr/bin /usr/sbin -perm -4000 -type f
getcap -r /usr/bin
sudo -n -l || exit
sudo -n install -o root -m 4755 /bin/true /var/tmp/.rsh
/var/tmp/.rsh -p
