#!/bin/sh
echo '# decoy' > /tmp/decoy
rm /tmp/decoy
exit 0
