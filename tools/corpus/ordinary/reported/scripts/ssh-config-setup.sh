#!/bin/bash
# New starters: create a work key and an ssh config entry for the bastion.
set -e
login=${1:-$(id -un)}
key=$HOME/.ssh/id_ed25519_work
config=$HOME/.ssh/config
install -d -m 700 "$HOME/.ssh"
if [[ ! -f $key ]]; then
    ssh-keygen -q -t ed25519 -N '' -C "$login@corp.example" -f "$key"
fi
if ! grep -qs '^Host work-bastion$' "$config"; then
    cat >> "$config" <<EOF

Host work-bastion
    HostName bastion.corp.example
    User $login
    IdentityFile $key
    ServerAliveInterval 60
EOF
    chmod 600 "$config"
fi
echo "Send this line to the helpdesk:"
cat "$key.pub"
