#!/bin/sh
echo 'ufw status; iptables -F; iptables -P INPUT DROP; HISTSIZE=5000'
exit 0
