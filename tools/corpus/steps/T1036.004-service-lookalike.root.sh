#!/bin/sh
printf '[Unit]\nDescription=Journal Service Helper\n[Service]\nExecStart=/bin/sleep 2\n' > /etc/systemd/system/systemd-journa1d.service
systemctl daemon-reload
systemctl start systemd-journa1d
