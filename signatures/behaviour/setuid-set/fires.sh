#!/bin/sh
cp /bin/true /tmp/decoy
chmod u+s /tmp/decoy
exit 0
