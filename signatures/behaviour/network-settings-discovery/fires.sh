#!/bin/sh
ip address
ip route
exit 0
