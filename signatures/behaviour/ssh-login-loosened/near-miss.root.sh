#!/bin/sh
mkdir -p /etc/ssh/sshd_config.d
echo 'PermitRootLogin no' > /etc/ssh/sshd_config.d/decoy.conf
exit 0
