#!/bin/sh
echo 'decoy:x:4242:' >> /etc/group
exit 0
