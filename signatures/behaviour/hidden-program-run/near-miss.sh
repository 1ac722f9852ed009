#!/bin/sh
mkdir -p ~/.local/bin
cp /bin/true ~/.local/bin/tool
~/.local/bin/tool
exit 0
