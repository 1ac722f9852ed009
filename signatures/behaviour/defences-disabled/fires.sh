#!/bin/sh
# The guest has no such service.
systemctl --no-ask-password stop auditd
exit 0
