#!/bin/sh
gzip -c < /bin/true > /tmp/decoy.gz
gzip -d /tmp/decoy.gz
exit 0
