#!/bin/sh
cp /bin/true /tmp/sshpass
/tmp/sshpass -p decoy ssh decoy@192.0.2.10 true
exit 0
