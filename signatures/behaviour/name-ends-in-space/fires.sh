#!/bin/sh
echo decoy > '/tmp/decoy.txt '
exit 0
