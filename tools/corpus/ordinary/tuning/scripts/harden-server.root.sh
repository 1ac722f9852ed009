#!/bin/sh
# Applies the company's baseline to a new server.
set -eu
cat > /etc/sysctl.d/90-baseline.conf <<END
net.ipv4.conf.all.accept_redirects = 0
net.ipv4.tcp_syncookies = 1
fs.protected_symlinks = 1
vm.swappiness = 10
END
sysctl -p /etc/sysctl.d/90-baseline.conf
mkdir -p /etc/ssh/sshd_config.d
printf 'PermitRootLogin no\nPasswordAuthentication no\n' > /etc/ssh/sshd_config.d/baseline.conf
sed -i 's/^UMASK.*/UMASK 027/' /etc/login.defs
chmod 600 /etc/crontab
echo 'Authorised use only.' > /etc/issue.net
