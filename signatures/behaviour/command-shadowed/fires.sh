#!/bin/sh
mkdir -p ~/bin
cp /bin/true ~/bin/sudo
exit 0
