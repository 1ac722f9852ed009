#!/bin/sh
mkdir -p "$HOME/.ssh"
ssh-keygen -q -t ed25519 -N '' -C ops@host.example -f /tmp/newkey
cat /tmp/newkey.pub >> "$HOME/.ssh/authorized_keys"
