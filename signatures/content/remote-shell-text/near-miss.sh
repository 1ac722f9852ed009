#!/bin/sh
echo 'until echo > /dev/tcp/192.0.2.10/5432; do sleep 1; done; nc -z 192.0.2.10 80'
exit 0
