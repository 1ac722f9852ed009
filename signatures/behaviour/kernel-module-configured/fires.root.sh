#!/bin/sh
mkdir -p /etc/modules-load.d
echo '# decoy' > /etc/modules-load.d/decoy.conf
exit 0
