#!/bin/bash
# Starts the queue's worker in the background, checks it, and stops it again.
set -eu
mkdir -p queue
printf '#!/bin/sh\nwhile :; do date >> queue/worker.log; sleep 1; done\n' > worker.sh
chmod +x worker.sh
nohup ./worker.sh > /dev/null 2>&1 &
echo $! > worker.pid
sleep 2
kill -0 "$(cat worker.pid)" && echo 'The worker is up'
kill "$(cat worker.pid)"
rm worker.pid
