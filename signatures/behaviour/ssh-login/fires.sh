#!/bin/sh
ssh -o BatchMode=yes -o ConnectTimeout=1 decoy@192.0.2.10 true
exit 0
