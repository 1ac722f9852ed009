#!/bin/sh
# Saves the configuration and the list of packages before an upgrade.
set -eu
umask 077
target=/var/backups/system/$(date +%Y%m%d)
mkdir -p "$target"
tar -czf "$target/etc.tar.gz" -C / etc
dpkg --get-selections > "$target/packages.txt"
find /var/backups/system -mindepth 1 -maxdepth 1 -mtime +30 -exec rm -rf {} +
logger -t backup-etc "saved to $target"
