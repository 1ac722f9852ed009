#!/bin/sh
: > "$HOME/.bash_history"
