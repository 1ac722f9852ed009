#!/bin/sh
curl -s -m 5 -o /dev/null ftp://files.site.example/notes.txt
exit 0
