#!/bin/sh
echo decoy | timeout 1 openssl s_client -quiet -no_ign_eof -connect www.site.example:443
exit 0
