#!/bin/sh
ls /dev/shm
exit 0
