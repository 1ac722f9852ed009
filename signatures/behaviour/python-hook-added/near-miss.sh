#!/bin/sh
mkdir -p ~/.local/lib/python3.11/site-packages
echo '/opt/decoy' > ~/.local/lib/python3.11/site-packages/decoy.pth
exit 0
