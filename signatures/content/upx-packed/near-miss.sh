#!/bin/sh
cp /bin/true /tmp/decoy
echo 'UPX! is the mark, and UPX! ends a packed file.' > /tmp/notes
exit 0
