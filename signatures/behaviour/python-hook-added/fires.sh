#!/bin/sh
mkdir -p ~/.local/lib/python3.11/site-packages
echo 'import os' > ~/.local/lib/python3.11/site-packages/decoy.pth
exit 0
