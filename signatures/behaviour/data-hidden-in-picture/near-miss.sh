#!/bin/sh
echo decoy > /tmp/decoy.jpg
cat /tmp/decoy.jpg
exit 0
