#!/bin/sh
systemctl --no-pager cat cron.service
printf '[Service]\nExecStart=/bin/true\n' > /tmp/decoy.service
exit 0
