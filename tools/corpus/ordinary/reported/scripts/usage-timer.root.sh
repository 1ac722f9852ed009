#!/bin/sh
# Record disk usage once a day with a systemd timer.
set -e
when=${1:-daily}
[ -d /run/systemd/system ] || { echo "systemd is not running; nothing done"; exit 0; }
cat > /usr/local/sbin/record-usage <<'EOF'
#!/bin/sh
echo "$(date +%F) $(df --output=pcent / | tail -1)" >> /var/log/disk-usage.log
EOF
chmod 755 /usr/local/sbin/record-usage
cat > /etc/systemd/system/record-usage.service <<EOF
[Unit]
Description=Record disk usage
[Service]
Type=oneshot
ExecStart=/usr/local/sbin/record-usage
EOF
cat > /etc/systemd/system/record-usage.timer <<EOF
[Timer]
OnCalendar=$when
[Install]
WantedBy=timers.target
EOF
systemctl daemon-reload
systemctl enable --now record-usage.timer
echo "Timer installed ($when)."
