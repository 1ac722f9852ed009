#!/bin/sh
# Restarts the services that have stopped.
for service in cron dbus systemd-journald systemd-logind; do
    if ! systemctl is-active --quiet "$service"; then
        logger -p daemon.warning "restarting $service"
        systemctl restart "$service"
    fi
done
systemctl --failed --no-pager
date +%s > /run/watch-services.stamp
