#!/bin/sh
echo '# decoy' > /tmp/decoy.crt
exit 0
