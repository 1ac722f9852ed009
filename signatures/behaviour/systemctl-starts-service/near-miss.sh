#!/bin/sh
cp /bin/true /tmp/systemctl
/tmp/systemctl status decoy.service
exit 0
