#!/bin/sh
cat /etc/issue
exit 0
