#!/bin/sh
curl -s -m 5 -o /dev/null -x http://proxy.site.example:3128 http://www.site.example/
exit 0
