#!/bin/sh
echo '# decoy' > /tmp/decoy.service
rm /tmp/decoy.service
exit 0
