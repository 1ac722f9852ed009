#!/bin/sh
cp /bin/true /tmp/systemctl
/tmp/systemctl status sleep.target
exit 0
