#!/bin/sh
mkdir -p ~/.ssh
ssh-keygen -q -t ed25519 -N '' -f ~/.ssh/id_decoy
ssh-keygen -y -f ~/.ssh/id_decoy
cat ~/.ssh/id_decoy.pub
exit 0
