#!/bin/sh
echo '# decoy' > ~/.decoy
rm ~/.decoy
exit 0
