#!/bin/sh
# Installs the nightly report on disk use.
set -eu
cat > /usr/local/sbin/disk-report <<'END'
#!/bin/sh
df -h > "/var/log/disk-report-$(date +%a).log"
END
chmod 755 /usr/local/sbin/disk-report
echo '30 2 * * * root /usr/local/sbin/disk-report' > /etc/cron.d/disk-report
/usr/local/sbin/disk-report
