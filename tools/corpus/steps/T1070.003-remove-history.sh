#!/bin/sh
rm -f "$HOME/.bash_history" "$HOME/.python_history"
