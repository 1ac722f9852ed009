#!/bin/sh
cp /bin/true /tmp/decoy
/tmp/decoy
exit 0
