#!/bin/sh
cp /bin/true /tmp/decoy.jpg
exit 0
