#!/bin/sh
ps ax | grep cron
exit 0
