#!/bin/sh
curl -s -m 5 -o /dev/null http://pastebin.site.example/raw/decoy.txt
exit 0
