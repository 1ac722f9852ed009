#!/bin/sh
systemctl --no-pager status auditd
systemctl is-enabled ufw
exit 0
