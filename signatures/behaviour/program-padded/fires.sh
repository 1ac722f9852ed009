#!/bin/sh
cp /bin/true /tmp/decoy
truncate -s +1K /tmp/decoy
exit 0
