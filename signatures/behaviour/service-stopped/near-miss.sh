#!/bin/sh
cp /bin/true /tmp/systemctl
/tmp/systemctl status decoy
exit 0
