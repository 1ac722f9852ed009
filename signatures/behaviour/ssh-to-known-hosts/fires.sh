#!/bin/sh
cat ~/.ssh/known_hosts > /dev/null
ssh -o BatchMode=yes -o ConnectTimeout=1 -o StrictHostKeyChecking=no decoy@192.0.2.10 true
exit 0
