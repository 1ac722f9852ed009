#!/bin/sh
echo started >> /var/log/decoy.log
rm /var/log/decoy.log
cat /var/log/wtmp > /var/log/wtmp.9
rm /var/log/wtmp.9
exit 0
