#!/bin/sh
cp /bin/true /tmp/iptables
/tmp/iptables -L
exit 0
