#!/bin/sh
cp /bin/true /tmp/hydra
/tmp/hydra -l decoy -P /tmp/words ssh://192.0.2.10
exit 0
