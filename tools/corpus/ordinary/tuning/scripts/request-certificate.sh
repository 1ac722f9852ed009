#!/bin/sh
# Makes a key and a signing request for the wiki, and hands the request to the company's CA.
set -eu
name=wiki.corp.example
umask 077
mkdir -p "$HOME/tls" && cd "$HOME/tls"
openssl ecparam -name prime256v1 -genkey -noout -out "$name.key"
openssl req -new -key "$name.key" -subj "/CN=$name" -addext "subjectAltName=DNS:$name" -out "$name.csr"
openssl req -in "$name.csr" -noout -verify
curl -fsS -m 20 -F "csr=@$name.csr" -o "$name.receipt" https://ca.corp.example/requests
