#!/bin/sh
cp /bin/true /tmp/passwd
/tmp/passwd -l decoy
exit 0
