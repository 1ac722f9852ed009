#!/bin/sh
# Gives a cloned machine its name, time zone and limits.
set -eu
hostnamectl set-hostname web3
sed -i 's/^127\.0\.1\.1.*/127.0.1.1 web3.example.com web3/' /etc/hosts
echo '192.0.2.10 db.example.com db' >> /etc/hosts
ln -sf /usr/share/zoneinfo/Europe/Berlin /etc/localtime
echo '* soft nofile 65536' > /etc/security/limits.d/nofile.conf
echo 'export HISTTIMEFORMAT="%F %T "' > /etc/profile.d/history.sh
systemctl restart cron
