#!/bin/sh
# Closes a leaver's account, and archives the home folder.
set -eu
user=contractor
id "$user" > /dev/null 2>&1 || useradd -m "$user"
usermod --lock --expiredate 1 "$user"
pkill -u "$user" || true
crontab -r -u "$user" 2> /dev/null || true
tar -czf "/var/backups/$user.tar.gz" -C /home "$user"
userdel -r "$user"
