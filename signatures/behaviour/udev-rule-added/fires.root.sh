#!/bin/sh
mkdir -p /etc/udev/rules.d
echo 'KERNEL=="decoy", RUN+="/bin/true"' > /etc/udev/rules.d/99-decoy.rules
exit 0
