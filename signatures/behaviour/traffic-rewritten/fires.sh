#!/bin/sh
cp /bin/true /tmp/netsed
/tmp/netsed tcp 8080 192.0.2.10 80 s/a/b
exit 0
