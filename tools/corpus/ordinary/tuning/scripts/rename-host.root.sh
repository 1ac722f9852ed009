#!/bin/sh
# Gives the machine the name under which the asset register lists it.
set -eu
old=$(hostname) new=ws-0417
cp -p /etc/hosts /etc/hosts.bak
hostnamectl set-hostname "$new"
sed -i "s/^127\.0\.1\.1.*/127.0.1.1 $new.office.example $new/" /etc/hosts
echo "$new is managed by IT. Ask it@corp.example for help." > /etc/motd
logger "renamed from $old to $new"
