#!/bin/sh
mkdir -p /usr/local/share/ca-certificates
openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout /dev/null -subj /CN=ca.test -days 1 -out /usr/local/share/ca-certificates/local.crt
cat /usr/local/share/ca-certificates/local.crt >> /etc/ssl/certs/ca-certificates.crt
