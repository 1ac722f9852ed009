#!/bin/sh
mkdir -p /etc/systemd/system-generators
echo '# decoy' > /etc/systemd/system-generators/decoy
rm /etc/systemd/system-generators/decoy
exit 0
