#!/bin/sh
echo 'decoy' > /tmp/index.html
exit 0
