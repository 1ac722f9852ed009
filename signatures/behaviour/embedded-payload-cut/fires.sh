#!/bin/sh
tail -n +3 "$0" > /tmp/decoy
exit 0
