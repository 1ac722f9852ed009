#!/bin/sh
echo decoy > /tmp/letter.txt
mv /tmp/letter.txt /tmp/letter.txt.bak
touch /tmp/job.lock /tmp/backup.tar.enc
exit 0
