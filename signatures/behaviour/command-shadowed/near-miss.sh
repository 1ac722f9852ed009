#!/bin/sh
mkdir -p ~/bin
cp /bin/true ~/bin/decoy
exit 0
