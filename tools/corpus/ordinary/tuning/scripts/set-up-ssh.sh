#!/bin/sh
# Makes a key for the code server, and a short name for that server.
set -eu
mkdir -p ~/.ssh
chmod 700 ~/.ssh
[ -f ~/.ssh/code ] || ssh-keygen -q -t ed25519 -N '' -f ~/.ssh/code
printf '\nHost code\n    HostName code.example.com\n    User git\n    IdentityFile ~/.ssh/code\n' >> ~/.ssh/config
chmod 600 ~/.ssh/config
ssh-keyscan -T 2 -t ed25519 code.example.com >> ~/.ssh/known_hosts || true
cat ~/.ssh/code.pub
