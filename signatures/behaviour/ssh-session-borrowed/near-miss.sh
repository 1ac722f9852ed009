#!/bin/sh
mkdir /tmp/decoy
find /tmp/decoy -type s
exit 0
