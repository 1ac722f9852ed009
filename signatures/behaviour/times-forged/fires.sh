#!/bin/sh
touch /tmp/decoy
touch -r /bin/ls /tmp/decoy
exit 0
