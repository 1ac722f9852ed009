#!/bin/sh
curl -s -m 5 -o /dev/null -d 'state=ok' http://www.site.example/
exit 0
