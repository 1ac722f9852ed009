#!/bin/sh
touch /tmp/decoy
chmod 644 /tmp/decoy
exit 0
