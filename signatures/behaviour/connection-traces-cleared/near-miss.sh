#!/bin/sh
cp /bin/true /tmp/conntrack
/tmp/conntrack -L
exit 0
