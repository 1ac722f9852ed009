#!/bin/sh
echo '-o stratum+tcp://pool.mine.example:3333 -u decoy --donate-level 1' > /tmp/decoy.conf
exit 0
