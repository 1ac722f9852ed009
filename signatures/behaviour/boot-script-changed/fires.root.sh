#!/bin/sh
echo '# decoy' > /etc/rc.local
rm /etc/rc.local
exit 0
