#!/bin/sh
echo '# decoy' | sudo tee /etc/sudoers.d/decoy
exit 0
