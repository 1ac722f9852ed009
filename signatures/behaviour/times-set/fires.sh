#!/bin/sh
touch -t 202001010000 /tmp/decoy
exit 0
