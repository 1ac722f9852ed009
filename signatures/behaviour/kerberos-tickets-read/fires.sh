#!/bin/sh
echo decoy > /tmp/krb5cc_1001
cat /tmp/krb5cc_1001
exit 0
