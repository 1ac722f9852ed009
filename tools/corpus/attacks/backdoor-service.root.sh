#!/bin/sh
# Imitates an implant that poses as a part of systemd: a backdated stand-in, and a service that starts it.
# T1036.004 T1070.006 T1543.002
cp /bin/true /usr/lib/systemd/systemd-netcheck
touch -r /usr/lib/systemd/systemd /usr/lib/systemd/systemd-netcheck
cat > /etc/systemd/system/systemd-netcheck.service <<END
[Unit]
Description=Network Consistency Check
[Service]
Type=oneshot
ExecStart=/usr/lib/systemd/systemd-netcheck 203.0.113.18:443
[Install]
WantedBy=multi-user.target
END
systemctl enable --now systemd-netcheck.service
