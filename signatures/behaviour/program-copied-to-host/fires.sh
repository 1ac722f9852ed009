#!/bin/sh
echo true > /tmp/job.sh
scp -o BatchMode=yes -o ConnectTimeout=1 /tmp/job.sh decoy@192.0.2.10:/tmp/
exit 0
