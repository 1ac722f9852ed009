#!/bin/sh
curl -s -m 5 -o /dev/null https://files.site.example/
exit 0
