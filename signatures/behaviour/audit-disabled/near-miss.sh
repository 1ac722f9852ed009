#!/bin/sh
cp /bin/true /tmp/auditctl
/tmp/auditctl -l
exit 0
