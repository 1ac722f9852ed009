#!/bin/sh
curl -s -m 5 -o /dev/null -A 'Mozilla/5.0 (Windows NT 10.0; Win64; x64)' http://www.site.example/
exit 0
