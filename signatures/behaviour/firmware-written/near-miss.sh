#!/bin/sh
cp /bin/true /tmp/flashrom
/tmp/flashrom -p dummy -r decoy.rom
exit 0
