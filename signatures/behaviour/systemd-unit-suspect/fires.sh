#!/bin/sh
mkdir -p ~/.config/systemd/user
printf '[Service]\nExecStart=/tmp/.decoy\n' > ~/.config/systemd/user/decoy.service
exit 0
