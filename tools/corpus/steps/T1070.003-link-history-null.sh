#!/bin/sh
ln -sf /dev/null "$HOME/.bash_history"
