#!/bin/sh
mkdir -p /var/lib/AccountsService/users
echo 'SystemAccount=true' > /var/lib/AccountsService/users/decoy
exit 0
