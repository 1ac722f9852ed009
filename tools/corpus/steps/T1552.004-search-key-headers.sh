#!/bin/sh
grep -rl 'PRIVATE KEY' "$HOME" 2>/dev/null
