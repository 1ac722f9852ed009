#!/bin/sh
curl -s -m 5 -o /dev/null -d "$(echo 'a decoy line that is worth encoding' | base64 -w 0)" http://www.site.example/
exit 0
