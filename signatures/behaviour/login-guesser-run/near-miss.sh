#!/bin/sh
cp /bin/true /tmp/hydra
/tmp/hydra -h
exit 0
