#!/bin/sh
curl -s -m 5 -o /dev/null http://broker.site.example/
exit 0
