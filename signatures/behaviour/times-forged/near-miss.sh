#!/bin/sh
cp -p /bin/true /tmp/decoy
tar -cf - -C /tmp decoy | tar -xf - -C ~
touch -d yesterday /tmp/stamp
exit 0
