#!/bin/sh
mkdir -p /var/lib/AccountsService/users
echo 'SystemAccount=false' > /var/lib/AccountsService/users/decoy
exit 0
