#!/bin/sh
touch /tmp/decoy
chmod 755 /tmp/decoy
exit 0
