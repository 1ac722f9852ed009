#!/bin/sh
mkdir -p /etc/udev/rules.d
echo 'KERNEL=="decoy", MODE="0660"' > /etc/udev/rules.d/99-decoy.rules
exit 0
