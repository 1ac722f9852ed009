#!/bin/sh
mkdir -p ~/.config/systemd/user
echo '[Service]' > ~/.config/systemd/user/backup.service
exit 0
