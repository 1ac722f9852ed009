#!/bin/sh
mkdir -p ~/.config/autostart ~/.local/bin
cp /bin/true /tmp/.decoy
printf '[Desktop Entry]\nType=Application\nExec=%s\n' /tmp/.decoy > ~/.config/autostart/decoy.desktop
exit 0
