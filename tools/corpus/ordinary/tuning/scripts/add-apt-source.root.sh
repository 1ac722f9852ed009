#!/bin/sh
# Adds a vendor's package repository.
set -eu
. /etc/os-release
install -d -m 755 /etc/apt/keyrings
curl -fsSL -m 10 -o /etc/apt/keyrings/vendor.asc https://packages.example.com/key.asc
echo "deb [signed-by=/etc/apt/keyrings/vendor.asc] https://packages.example.com/debian $VERSION_CODENAME stable" \
    > /etc/apt/sources.list.d/vendor.list
timeout 10 apt-get update -o Dir::Etc::sourcelist=sources.list.d/vendor.list -o Dir::Etc::sourceparts=-
