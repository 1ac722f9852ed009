#!/bin/sh
mkdir -p /etc/ufw
echo ENABLED=no | tee /etc/ufw/ufw.conf
