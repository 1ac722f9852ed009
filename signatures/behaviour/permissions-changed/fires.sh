#!/bin/sh
touch /tmp/decoy
chmod 600 /tmp/decoy
exit 0
