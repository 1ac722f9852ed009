#!/bin/sh
cat /etc/timezone
exit 0
