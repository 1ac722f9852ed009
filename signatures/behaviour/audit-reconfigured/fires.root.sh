#!/bin/sh
mkdir -p /etc/audit
echo '# decoy' > /etc/audit/auditd.conf
exit 0
