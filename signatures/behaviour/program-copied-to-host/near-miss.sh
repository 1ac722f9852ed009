#!/bin/sh
scp -o BatchMode=yes -o ConnectTimeout=1 decoy@192.0.2.10:notes.txt /tmp/
exit 0
