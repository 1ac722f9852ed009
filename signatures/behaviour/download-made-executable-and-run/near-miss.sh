#!/bin/sh
curl -s -m 5 -o /tmp/job.sh http://files.site.example/job.sh
chmod 600 /tmp/job.sh
wc -c /tmp/job.sh
exit 0
