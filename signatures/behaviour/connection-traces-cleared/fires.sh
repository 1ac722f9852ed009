#!/bin/sh
cp /bin/true /tmp/conntrack
/tmp/conntrack -F
exit 0
