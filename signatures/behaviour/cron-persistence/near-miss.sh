#!/bin/sh
crontab -l
cat /etc/crontab /etc/cron.d/*
echo '0 4 * * * /bin/true >> /tmp/decoy.log 2>&1' | crontab -
exit 0
