#!/bin/sh
echo 'decoy' > /etc/motd
exit 0
