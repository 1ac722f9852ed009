#!/bin/bash
find /usr/sbin -perm -0755 -name nologin
exit 0
