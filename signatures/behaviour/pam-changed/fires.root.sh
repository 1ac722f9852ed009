#!/bin/sh
mkdir -p /etc/pam.d
echo '# decoy' > /etc/pam.d/decoy
exit 0
