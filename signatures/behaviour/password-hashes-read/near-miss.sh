#!/bin/sh
sudo true
sudo chage -l "$USER"
grep -rl decoy /etc 2> /dev/null
exit 0
