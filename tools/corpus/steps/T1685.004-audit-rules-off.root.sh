#!/bin/sh
auditctl -D
mkdir -p /etc/audit/rules.d
printf '%s\n' -D '-e 0' > /etc/audit/rules.d/99-local.rules
