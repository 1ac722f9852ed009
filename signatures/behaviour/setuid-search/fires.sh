#!/bin/bash
find /usr/sbin -perm -4000
exit 0
