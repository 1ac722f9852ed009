#!/bin/sh
cp /bin/true /tmp/upx
/tmp/upx -d decoy
exit 0
