#!/bin/sh
cp /bin/true /tmp/tcpdump
/tmp/tcpdump -r /tmp/saved.pcap
ip address
exit 0
