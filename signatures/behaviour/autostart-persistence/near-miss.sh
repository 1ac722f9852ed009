#!/bin/sh
cat /etc/init.d/* > /dev/null
mkdir -p ~/.local/share/applications
printf '[Desktop Entry]\nType=Application\nExec=/bin/true\n' > ~/.local/share/applications/decoy.desktop
exit 0
