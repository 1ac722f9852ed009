#!/bin/sh
mkdir -p /boot/efi
echo '# decoy' > /boot/efi/decoy.efi
rm /boot/efi/decoy.efi
exit 0
