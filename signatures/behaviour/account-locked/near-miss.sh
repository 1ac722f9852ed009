#!/bin/sh
cp /bin/true /tmp/passwd
/tmp/passwd -S decoy
exit 0
