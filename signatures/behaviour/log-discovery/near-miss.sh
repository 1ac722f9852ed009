#!/bin/sh
tail -n 5 /etc/services
exit 0
