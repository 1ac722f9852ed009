#!/bin/sh
# Checks that the services which the shop needs can be reached.
status=0
for service in db.example.com:5432 cache.example.com:6379 mail.example.com:587 192.0.2.15:22 192.0.2.16:443; do
    if nc -z -w 2 "${service%:*}" "${service#*:}"; then
        echo "ok   $service"
    else
        echo "DOWN $service"
        status=2
    fi
done
exit $status
