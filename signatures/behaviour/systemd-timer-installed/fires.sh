#!/bin/sh
mkdir -p ~/.config/systemd/user
echo '[Timer]' > ~/.config/systemd/user/decoy.timer
exit 0
