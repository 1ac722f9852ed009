#!/bin/sh
cp /bin/true /tmp/usermod
/tmp/usermod -s /bin/sh nobody
exit 0
