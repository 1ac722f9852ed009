#!/bin/sh
cp /bin/true /tmp/sshpass
for word in one two three four five six; do
    /tmp/sshpass -p "$word" ssh decoy@192.0.2.10 true
done
exit 0
