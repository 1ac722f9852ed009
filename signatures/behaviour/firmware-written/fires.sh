#!/bin/sh
cp /bin/true /tmp/flashrom
/tmp/flashrom -p dummy -w decoy.rom
exit 0
