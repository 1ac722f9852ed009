#!/bin/sh
for p in 21 22 23 25 80 139 443 445 3306 3389 5432 8080; do nc -z -w 1 192.0.2.10 "$p" && echo "$p open"; done
