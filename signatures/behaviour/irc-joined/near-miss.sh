#!/bin/sh
curl -s -m 5 -o /dev/null http://www.site.example/
exit 0
