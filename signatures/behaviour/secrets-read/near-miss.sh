#!/bin/sh
cat ~/.aws/config
wget -q -T 2 -t 1 -O /dev/null http://www.site.example/
exit 0
