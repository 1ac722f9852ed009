#!/bin/sh
echo '# decoy' > /tmp/decoy
exit 0
