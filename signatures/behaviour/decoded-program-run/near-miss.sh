#!/bin/sh
echo ZGVjb3kK | base64 -d > /tmp/decoy
cat /tmp/decoy
exit 0
