#!/bin/sh
curl -s -m 5 -o /dev/null http://files.site.example/
exit 0
