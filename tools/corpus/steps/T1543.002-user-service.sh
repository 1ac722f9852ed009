#!/bin/sh
d="$HOME/.config/systemd/user"
mkdir -p "$d/default.target.wants"
printf '[Service]\nExecStart=/bin/sleep 5\n[Install]\nWantedBy=default.target\n' > "$d/sync.service"
ln -s ../sync.service "$d/default.target.wants/"
