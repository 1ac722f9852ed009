#!/bin/sh
printf 'decoy ready\n' | nc -w 1 192.0.2.10 7000
exit 0
