#!/bin/sh
cp /bin/true /tmp/update-crypto-policies
/tmp/update-crypto-policies --show
exit 0
