#!/bin/sh
cp /bin/true /tmp/decoy.bin
exit 0
