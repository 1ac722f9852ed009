#!/bin/sh
ip addr; ip route
cat /etc/resolv.conf
