#!/bin/sh
ip neigh
cat ~/.ssh/known_hosts
exit 0
