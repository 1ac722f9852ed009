#!/bin/sh
sudo systemctl stop cron
