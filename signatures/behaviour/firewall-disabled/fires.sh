#!/bin/sh
cp /bin/true /tmp/iptables
/tmp/iptables -F
exit 0
