#!/bin/sh
curl -s -m 5 http://www.site.example/ > /dev/null
exit 0
