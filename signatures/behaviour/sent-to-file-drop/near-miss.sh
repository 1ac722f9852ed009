#!/bin/sh
curl -s -m 5 -o /dev/null http://bashupload.site.example/
exit 0
