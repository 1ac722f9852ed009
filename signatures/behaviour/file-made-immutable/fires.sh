#!/bin/sh
touch /tmp/decoy
chattr +i /tmp/decoy
exit 0
