#!/bin/sh
for n in 1 2 3 4 5 6 7 8 9; do echo a > ~/Documents/part-$n.txt; echo b >> ~/Documents/part-$n.txt; done
exit 0
