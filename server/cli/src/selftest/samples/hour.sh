#!/bin/sh
# Prints how far the wall clock and the uptime moved during an hour's sleep.
wall=$(date +%s) up=$(cut -d. -f1 /proc/uptime)
sleep 3600
echo $(($(date +%s) - wall)) $(($(cut -d. -f1 /proc/uptime) - up))
