#!/bin/sh
curl -s -m 5 -o /dev/null -d 'text=decoy' http://www.site.example/api
exit 0
