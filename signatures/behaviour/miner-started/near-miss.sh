#!/bin/sh
cp /bin/true /tmp/decoy
/tmp/decoy -o tcp://queue.example:3333
exit 0
