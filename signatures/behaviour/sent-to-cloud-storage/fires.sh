#!/bin/sh
echo decoy > /tmp/note
curl -s -m 5 -o /dev/null -T /tmp/note http://drive.site.example/2/files/upload
exit 0
