#!/bin/sh
cp /bin/true /tmp/systemctl
/tmp/systemctl stop apparmor
exit 0
