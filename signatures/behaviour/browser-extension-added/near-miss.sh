#!/bin/sh
echo '# decoy' > /tmp/decoy.xpi
exit 0
