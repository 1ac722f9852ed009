#!/bin/sh
mkdir -p /etc/rsyslog.d
echo '# decoy' > /etc/rsyslog.d/decoy.conf
exit 0
