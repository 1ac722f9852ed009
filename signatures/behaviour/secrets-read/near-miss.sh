#!/bin/sh
mkdir -p ~/.ssh
ssh-keygen -q -t ed25519 -N '' -f ~/.ssh/id_decoy
ssh-keygen -y -f ~/.ssh/id_decoy
cat ~/.ssh/id_decoy.pub
wget -q -T 2 -t 1 -O /dev/null http://www.site.example/
exit 0
