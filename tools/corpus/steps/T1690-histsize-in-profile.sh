#!/bin/sh
echo 'export HISTSIZE=0 HISTFILESIZE=0' >> "$HOME/.bashrc"
