#!/bin/sh
echo 'uname -s' > /tmp/linpeas.sh
sh /tmp/linpeas.sh
exit 0
