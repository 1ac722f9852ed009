#!/bin/sh
# Frees space on a full root disk.
df -h /
apt-get clean
journalctl --vacuum-time=14d
find /var/log -type f \( -name '*.gz' -o -name '*.[0-9]' -o -name '*.old' \) -delete
find /tmp /var/tmp -xdev -type f -atime +10 -delete
rm -rf /root/.cache
df -h /
