#!/bin/sh
# Says whether an earlier run left anything, and what this guest drew when it woke.
test -e ~/.left-behind && echo left || echo fresh
touch ~/.left-behind
date +%s
od -An -N16 -tx1 /dev/urandom | tr -d ' '
hostname
