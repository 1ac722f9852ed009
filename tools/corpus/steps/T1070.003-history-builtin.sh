#!/bin/bash
HISTFILE=$HOME/.bash_history
set -o history
history -c
history -w
