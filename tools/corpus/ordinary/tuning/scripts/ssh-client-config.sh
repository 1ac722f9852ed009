#!/bin/sh
# Adds the staging servers, which are reached through a jump host, to the user's SSH settings.
set -eu
config=$HOME/.ssh/config
install -d -m 700 "$HOME/.ssh"
grep -qs '^Host staging-' "$config" || cat >> "$config" <<END
Host staging-*
    HostName %h.corp.example
    User deploy
    ProxyJump gate.corp.example
    ServerAliveInterval 30
END
chmod 600 "$config"
ssh -G staging-web | grep -E '^(hostname|user|proxyjump) '
