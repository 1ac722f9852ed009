#!/bin/sh
mkdir -p ~/.config/autostart ~/.local/bin
cp /bin/true ~/.local/bin/decoy
printf '[Desktop Entry]\nType=Application\nExec=%s\n' ~/.local/bin/decoy > ~/.config/autostart/decoy.desktop
exit 0
