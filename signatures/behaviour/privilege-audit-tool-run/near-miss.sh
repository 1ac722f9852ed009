#!/bin/sh
echo 'uname -s' > /tmp/inventory.sh
sh /tmp/inventory.sh
exit 0
