#!/bin/sh
touch /tmp/decoy
stat /tmp/decoy
exit 0
