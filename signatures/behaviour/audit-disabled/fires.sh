#!/bin/sh
cp /bin/true /tmp/auditctl
/tmp/auditctl -e 0
exit 0
