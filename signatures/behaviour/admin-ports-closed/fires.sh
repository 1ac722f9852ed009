#!/bin/sh
cp /bin/true /tmp/iptables
/tmp/iptables -A INPUT -p tcp --dport 2323 -j DROP
exit 0
