#!/bin/sh
cp /bin/true /tmp/usermod
/tmp/usermod -c Decoy decoy
exit 0
