#!/bin/sh
echo '@reboot root /bin/touch /tmp/booted' > /etc/cron.d/refresh
