#!/bin/sh
echo 'EICAR-STANDARD-ANTIVIRUS-TEST-FILE is only part of it.' > /tmp/decoy.com
exit 0
