#!/bin/sh
cp /bin/true /tmp/upx
/tmp/upx -9 decoy
exit 0
