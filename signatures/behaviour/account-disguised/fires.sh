#!/bin/sh
cp /bin/true /tmp/useradd
/tmp/useradd -s /bin/sh systemd-decoy
exit 0
