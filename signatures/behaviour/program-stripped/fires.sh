#!/bin/sh
cp /bin/true /tmp/decoy
strip /tmp/decoy
exit 0
