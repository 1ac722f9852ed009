#!/bin/sh
curl -s -m 5 -o /dev/null http://www.site.example/raw/decoy.txt
exit 0
