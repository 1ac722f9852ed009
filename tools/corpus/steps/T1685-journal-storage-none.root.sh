#!/bin/sh
sed -i 's/^#\?Storage=.*/Storage=none/' /etc/systemd/journald.conf
