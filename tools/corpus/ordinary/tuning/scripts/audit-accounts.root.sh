#!/bin/sh
# The quarterly review of accounts and privileges.
echo '== Accounts with uid 0'
awk -F: '$3 == 0 { print $1 }' /etc/passwd
echo '== Accounts without a password'
awk -F: '$2 == "" { print $1 }' /etc/shadow
echo '== sudo'
getent group sudo
grep -rh NOPASSWD /etc/sudoers /etc/sudoers.d
echo '== Set-uid programs'
find /usr/bin /usr/sbin -xdev -perm -4000 -type f
echo '== Last logins'
last -n 10
