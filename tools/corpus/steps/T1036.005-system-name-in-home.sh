#!/bin/sh
mkdir -p "$HOME/.local/sbin"
cat /bin/sleep > "$HOME/.local/sbin/sshd"
chmod 755 "$HOME/.local/sbin/sshd"
"$HOME/.local/sbin/sshd" 1
