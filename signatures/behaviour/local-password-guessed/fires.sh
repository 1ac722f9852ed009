#!/bin/sh
for word in one two three four five; do
    echo "$word" | sudo -k -S true
done
exit 0
