#!/bin/sh
cp /bin/true /tmp/usermod
/tmp/usermod -aG sudo decoy
exit 0
