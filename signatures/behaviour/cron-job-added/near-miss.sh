#!/bin/sh
ls /etc/cron.daily
exit 0
