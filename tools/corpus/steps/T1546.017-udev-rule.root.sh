#!/bin/sh
mkdir -p /etc/udev/rules.d
echo 'ACTION=="add", SUBSYSTEM=="usb", RUN+="/bin/touch /tmp/usb"' > /etc/udev/rules.d/99-local.rules
