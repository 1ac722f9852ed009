#!/bin/sh
cp /bin/true /tmp/systemctl
/tmp/systemctl mask sleep.target
exit 0
