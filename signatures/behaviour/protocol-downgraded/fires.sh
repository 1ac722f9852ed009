#!/bin/sh
cp /bin/true /tmp/update-crypto-policies
/tmp/update-crypto-policies --set LEGACY
exit 0
