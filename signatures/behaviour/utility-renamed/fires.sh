#!/bin/sh
cp /bin/sh /tmp/decoy
exit 0
