#!/bin/sh
cp /bin/true /tmp/knock
/tmp/knock 192.0.2.10 7000 8000 9000
exit 0
