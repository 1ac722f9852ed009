#!/bin/sh
# What the service desk asks for when the network is slow.
exec > "$HOME/network-report.txt" 2>&1
ip -brief address
ip route
ip neigh
cat /etc/resolv.conf
ping -c 2 -W 1 "$(ip route | awk '/^default/ { print $3; exit }')"
for type in A MX TXT; do host -t $type example.com; done
curl -s -m 5 -o /dev/null -w 'connect %{time_connect} total %{time_total}\n' https://www.example.com/
