#!/bin/sh
curl -s -m 5 -o /dev/null -d decoy http://www.site.example/
exit 0
