#!/bin/sh
echo started >> /var/log/decoy.log
rm /var/log/decoy.log
cat /var/log/wtmp > /dev/null
exit 0
