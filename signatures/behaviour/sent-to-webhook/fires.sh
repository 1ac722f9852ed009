#!/bin/sh
curl -s -m 5 -o /dev/null -d 'content=decoy' http://chat.site.example/api/webhooks/1/decoy
exit 0
