#!/bin/sh
curl -s -m 5 -o /dev/null http://api.code.example/gists
exit 0
