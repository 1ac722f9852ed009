#!/bin/sh
curl -s -m 5 -o /tmp/notes.txt http://files.site.example/notes.txt
exit 0
