#!/bin/sh
curl -s -m 5 http://checkip.site.example/ > /dev/null
exit 0
