#!/bin/sh
# Self-signed certificate for local development.
set -e
host=${1:-app.test}
dir=${CERT_DIR:-./certs}
command -v openssl >/dev/null || { echo "openssl is required" >&2; exit 1; }
umask 077
mkdir -p "$dir"
if [ -f "$dir/$host.crt" ] && openssl x509 -checkend 604800 -noout -in "$dir/$host.crt"; then
    echo "Keeping the existing certificate."
    exit 0
fi
openssl ecparam -name prime256v1 -genkey -noout -out "$dir/$host.key"
openssl req -new -x509 -days 365 \
    -key "$dir/$host.key" \
    -subj "/CN=$host" \
    -addext "subjectAltName=DNS:$host,DNS:*.$host" \
    -out "$dir/$host.crt"
chmod 644 "$dir/$host.crt"
openssl x509 -in "$dir/$host.crt" -noout -subject -enddate -fingerprint -sha256
