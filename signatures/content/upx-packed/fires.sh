#!/bin/sh
{ head -c 512 /bin/true; printf 'UPX!....UPX!'; } > /tmp/decoy
exit 0
