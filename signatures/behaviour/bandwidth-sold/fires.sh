#!/bin/sh
cp /bin/true /tmp/pawns-cli
/tmp/pawns-cli -email=decoy@host.example
exit 0
