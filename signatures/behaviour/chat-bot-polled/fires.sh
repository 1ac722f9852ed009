#!/bin/sh
curl -s -m 5 -o /dev/null http://chat.site.example/bot1:decoy/getUpdates
exit 0
