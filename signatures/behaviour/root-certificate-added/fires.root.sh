#!/bin/sh
mkdir -p /usr/local/share/ca-certificates
echo '# decoy' > /usr/local/share/ca-certificates/decoy.crt
exit 0
