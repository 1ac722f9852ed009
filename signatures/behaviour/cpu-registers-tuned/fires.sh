#!/bin/sh
cp /bin/true /tmp/wrmsr
/tmp/wrmsr -a 0x1a4 0xf
exit 0
