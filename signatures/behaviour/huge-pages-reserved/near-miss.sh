#!/bin/sh
cat /proc/sys/vm/nr_hugepages
exit 0
