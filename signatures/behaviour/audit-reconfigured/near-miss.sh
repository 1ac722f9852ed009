#!/bin/sh
echo '# decoy' > /tmp/auditd.conf
exit 0
