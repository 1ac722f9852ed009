#!/bin/sh
mkdir /tmp/decoy
find /tmp/decoy -type s -name 'agent.*'
exit 0
