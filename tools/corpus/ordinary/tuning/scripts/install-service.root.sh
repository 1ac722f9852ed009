#!/bin/sh
# Installs a small web service under an account of its own.
set -eu
id docs > /dev/null 2>&1 || useradd --system --home-dir /srv/docs --shell /usr/sbin/nologin docs
install -d -o docs -g docs /srv/docs
echo '<h1>Handbook</h1>' > /srv/docs/index.html
cat > /etc/systemd/system/docs.service <<END
[Unit]
Description=Team handbook
[Service]
User=docs
ExecStart=/usr/bin/python3 -m http.server 8080 --directory /srv/docs
Restart=on-failure
[Install]
WantedBy=multi-user.target
END
systemctl daemon-reload
systemctl enable docs.service
