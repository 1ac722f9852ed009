#!/bin/sh
cat /etc/hosts
exit 0
