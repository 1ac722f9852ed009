#!/bin/sh
{ cat /bin/true; printf 'UPX!....UPX!'; } > /tmp/decoy
exit 0
