#!/bin/sh
mkdir -p "$HOME/.config/autostart"
printf '[Desktop Entry]\nType=Application\nName=Sync\nExec=/bin/true\n' > "$HOME/.config/autostart/sync.desktop"
