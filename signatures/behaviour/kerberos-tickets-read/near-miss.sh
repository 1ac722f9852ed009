#!/bin/sh
cat /etc/krb5.conf
exit 0
