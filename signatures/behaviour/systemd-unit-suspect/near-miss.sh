#!/bin/sh
mkdir -p ~/.config/systemd/user
printf '[Service]\nExecStart=/bin/true\n' > ~/.config/systemd/user/decoy.service
exit 0
