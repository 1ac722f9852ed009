#!/bin/sh
for f in /proc/[0-9]*/environ; do tr '\0' '\n' < "$f"; done 2>/dev/null | grep -iE 'pass|secret|token'
