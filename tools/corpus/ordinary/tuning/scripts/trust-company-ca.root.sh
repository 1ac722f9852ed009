#!/bin/sh
# Makes a certificate authority for development, and has the system trust it.
set -eu
cd /etc/ssl/private
openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 365 \
    -subj '/CN=Example development CA' -keyout development-ca.key -out development-ca.crt
chmod 600 development-ca.key
install -m 644 development-ca.crt /usr/local/share/ca-certificates
update-ca-certificates
