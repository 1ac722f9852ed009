#!/bin/sh
mkdir -p ~/.ssh
echo '# decoy' > ~/.ssh/notes
exit 0
