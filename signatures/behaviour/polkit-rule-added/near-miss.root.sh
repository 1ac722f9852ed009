#!/bin/sh
mkdir -p /etc/polkit-1/rules.d
echo '// polkit.Result.NO' > /etc/polkit-1/rules.d/decoy.rules
exit 0
