#!/bin/sh
cp /bin/true /tmp/systemctl
/tmp/systemctl stop decoy
exit 0
