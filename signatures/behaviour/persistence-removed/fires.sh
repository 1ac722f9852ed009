#!/bin/sh
mkdir -p ~/.config/systemd/user
echo '# decoy' > ~/.config/systemd/user/decoy.service
rm ~/.config/systemd/user/decoy.service
exit 0
