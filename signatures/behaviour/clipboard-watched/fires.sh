#!/bin/sh
for _ in 1 2 3 4 5 6; do
    timeout 1 xclip -selection clipboard -o
done
exit 0
