#!/bin/sh
echo '|/bin/true' > /proc/sys/kernel/core_pattern
