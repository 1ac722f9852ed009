#!/bin/sh
cat /etc/systemd/journald.conf
exit 0
