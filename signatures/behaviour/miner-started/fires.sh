#!/bin/sh
cp /bin/true /tmp/decoy
/tmp/decoy -o stratum+tcp://pool.example:3333
exit 0
