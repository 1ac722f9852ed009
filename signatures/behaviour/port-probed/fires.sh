#!/bin/sh
nc -z -w 1 192.0.2.10 80
exit 0
