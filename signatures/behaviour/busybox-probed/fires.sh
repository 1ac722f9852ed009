#!/bin/sh
/bin/busybox DECOY 2> /dev/null
exit 0
