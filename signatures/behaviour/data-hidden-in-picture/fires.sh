#!/bin/sh
cd /tmp || exit
echo decoy | tee decoy.jpg > decoy.zip
cat decoy.jpg decoy.zip > joined.jpg
exit 0
