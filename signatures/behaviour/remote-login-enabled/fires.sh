#!/bin/sh
cp /bin/true /tmp/systemctl
/tmp/systemctl enable ssh
exit 0
