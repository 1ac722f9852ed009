#!/bin/sh
curl -s -m 5 -o /dev/null http://drive.site.example/2/files/list
exit 0
