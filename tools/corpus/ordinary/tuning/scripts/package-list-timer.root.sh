#!/bin/sh
# Saves the list of installed packages each night, so that the machine can be rebuilt.
set -eu
cat > /usr/local/sbin/save-package-list <<'END'
#!/bin/sh
dpkg --get-selections > /var/backups/package-list
END
chmod 755 /usr/local/sbin/save-package-list
cd /etc/systemd/system
printf '[Unit]\nDescription=Save the package list\n[Service]\nType=oneshot\nExecStart=%s\n' \
    /usr/local/sbin/save-package-list > package-list.service
printf '[Timer]\nOnCalendar=02:30\n[Install]\nWantedBy=timers.target\n' > package-list.timer
systemctl daemon-reload
systemctl enable --now package-list.timer
systemctl start package-list.service
