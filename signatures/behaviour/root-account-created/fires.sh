#!/bin/sh
cp /bin/true /tmp/useradd
/tmp/useradd -o -u 0 decoy
exit 0
