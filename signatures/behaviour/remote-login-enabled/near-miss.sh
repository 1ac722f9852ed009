#!/bin/sh
cp /bin/true /tmp/systemctl
/tmp/systemctl status ssh
exit 0
