#!/bin/sh
echo '# decoy' > /tmp/rc.local
exit 0
