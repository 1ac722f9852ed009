#!/bin/sh
curl -s -m 5 -o /dev/null -d decoy http://api.code.example/gists
exit 0
