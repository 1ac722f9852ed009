#!/bin/sh
grep -iE 'pass|token|ssh ' "$HOME"/.*_history > /tmp/h.txt
