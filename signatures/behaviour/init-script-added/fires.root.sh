#!/bin/sh
mkdir -p /etc/init.d
echo '# decoy' > /etc/init.d/decoy
rm /etc/init.d/decoy
exit 0
