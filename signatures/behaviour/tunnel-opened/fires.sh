#!/bin/sh
ssh -o BatchMode=yes -o ConnectTimeout=1 -N -R 8099:localhost:8098 decoy@192.0.2.10
exit 0
