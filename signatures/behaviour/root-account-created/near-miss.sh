#!/bin/sh
cp /bin/true /tmp/useradd
/tmp/useradd -u 1500 decoy
exit 0
