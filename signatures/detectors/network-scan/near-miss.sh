#!/bin/sh
nc -z -w 1 192.0.2.10 7000-7002
exit 0
