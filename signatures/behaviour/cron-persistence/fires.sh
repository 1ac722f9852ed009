#!/bin/sh
echo '@daily true' | crontab -
exit 0
