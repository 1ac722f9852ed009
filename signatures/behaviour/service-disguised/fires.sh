#!/bin/sh
mkdir -p ~/.config/systemd/user
echo '[Service]' > ~/.config/systemd/user/kworker.service
exit 0
