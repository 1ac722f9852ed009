#!/bin/sh
ip neigh
cut -d' ' -f1 "$HOME/.ssh/known_hosts" /etc/hosts
