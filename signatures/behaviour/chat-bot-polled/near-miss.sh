#!/bin/sh
curl -s -m 5 -o /dev/null http://chat.site.example/status
exit 0
