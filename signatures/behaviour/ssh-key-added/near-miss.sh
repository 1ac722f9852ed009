#!/bin/sh
mkdir -p ~/.ssh
cat ~/.ssh/authorized_keys
echo 'host.example ssh-ed25519 not-a-key' >> ~/.ssh/known_hosts
exit 0
