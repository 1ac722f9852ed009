#!/bin/sh
crontab -l
cat /etc/crontab /etc/cron.d/*
echo '0 4 * * * /bin/true' > /tmp/crontab.example
exit 0
