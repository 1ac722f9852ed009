#!/bin/sh
base64 /bin/true | base64 -d > /tmp/decoy
chmod +x /tmp/decoy
/tmp/decoy
exit 0
