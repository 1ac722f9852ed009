#!/bin/sh
cp /bin/true /tmp/usermod
/tmp/usermod -aG audio decoy
exit 0
