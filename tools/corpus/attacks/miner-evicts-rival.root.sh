#!/bin/bash
# Imitates a miner that ends a rival (its own stand-in), tunes the kernel and makes itself immutable.
# T1057 T1489 T1496.001 T1222.002
cp /bin/sleep /tmp/rivalminer
/tmp/rivalminer 3 &
rival=$!
ps -eo pid,pcpu,comm --sort=-pcpu | head -5
kill -9 "$rival"
rm -f /tmp/rivalminer
sysctl -w vm.nr_hugepages=8
cp /bin/true /usr/local/bin/sysguardd
chattr +i /usr/local/bin/sysguardd
/usr/local/bin/sysguardd
