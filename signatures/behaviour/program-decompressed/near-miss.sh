#!/bin/sh
echo decoy | gzip > /tmp/decoy.gz
gzip -d /tmp/decoy.gz
exit 0
