#!/bin/sh
useradd -M tempstaff
usermod -L -e 1 -s /usr/sbin/nologin tempstaff
