#!/bin/sh
curl -s -m 5 -o /dev/null http://files.site.example/notes.txt
exit 0
