#!/bin/sh
touch /tmp/decoy
chmod 777 /tmp/decoy
exit 0
