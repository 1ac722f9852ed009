#!/bin/sh
for i in 1 2 3 4 5; do curl -s -m 5 -o /dev/null -A 'Mozilla/4.0' "http://panel.test/in?h=$(hostname)&n=$i"; sleep 1; done
