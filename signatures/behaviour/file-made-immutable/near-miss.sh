#!/bin/sh
touch /tmp/decoy
chattr +d /tmp/decoy
lsattr /tmp/decoy
exit 0
