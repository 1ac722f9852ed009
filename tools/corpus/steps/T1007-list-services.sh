#!/bin/sh
systemctl list-units --type=service --no-pager
ls /etc/init.d
