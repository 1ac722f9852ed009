#!/bin/sh
echo '[Timer]' > /tmp/decoy.timer
exit 0
