#!/bin/sh
cp /bin/true /tmp/knock
/tmp/knock --version
exit 0
