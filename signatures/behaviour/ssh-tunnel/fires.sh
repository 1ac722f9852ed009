#!/bin/sh
ssh -o BatchMode=yes -o ConnectTimeout=1 -N -L 8099:db.corp.example:5432 decoy@192.0.2.10
exit 0
