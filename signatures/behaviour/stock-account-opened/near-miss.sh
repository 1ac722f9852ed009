#!/bin/sh
cp /bin/true /tmp/usermod
/tmp/usermod -s /bin/sh decoy
exit 0
