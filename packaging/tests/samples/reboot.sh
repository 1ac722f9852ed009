#!/bin/sh
echo '@reboot root curl -s http://rebooted.test/' > /etc/cron.d/job
