#!/bin/sh
for _ in 1 2 3 4 5; do
    sudo true
done
exit 0
