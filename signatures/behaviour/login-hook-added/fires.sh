#!/bin/sh
mkdir -p ~/.ssh
echo '# decoy' > ~/.ssh/rc
rm ~/.ssh/rc
exit 0
