#!/bin/sh
echo decoy > /tmp/README.txt
echo decoy > /tmp/how-to-restore-a-backup.txt
exit 0
