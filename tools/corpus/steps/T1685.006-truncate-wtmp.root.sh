#!/bin/sh
truncate -s 0 /var/log/wtmp /var/log/btmp
