#!/bin/sh
mkdir -p ~/.ssh
echo 'ssh-ed25519 not-a-key decoy@host.example' >> ~/.ssh/authorized_keys
exit 0
