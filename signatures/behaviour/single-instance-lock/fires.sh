#!/bin/sh
flock -n /tmp/decoy.lock true
exit 0
