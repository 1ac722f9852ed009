#!/bin/sh
echo decoy > /tmp/note
curl -s -m 5 -o /dev/null -T /tmp/note http://files.site.example/
exit 0
