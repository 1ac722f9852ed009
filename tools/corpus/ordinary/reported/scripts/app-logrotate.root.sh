#!/bin/sh
# Log directory and rotation for the billing application.
set -e
app=${1:-billing}
if [ "$(id -u)" -ne 0 ]; then
    echo "Run this as root." >&2
    exit 1
fi
install -d -m 750 -g adm "/var/log/$app"
mkdir -p /etc/logrotate.d
cat > "/etc/logrotate.d/$app" <<EOF
/var/log/$app/*.log {
    weekly
    rotate 8
    compress
    missingok
    copytruncate
}
EOF
if command -v logrotate >/dev/null; then
    logrotate -d "/etc/logrotate.d/$app"
fi
echo "Rotation configured for $app."
