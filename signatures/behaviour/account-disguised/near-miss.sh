#!/bin/sh
cp /bin/true /tmp/useradd
/tmp/useradd -s /bin/sh decoy
exit 0
