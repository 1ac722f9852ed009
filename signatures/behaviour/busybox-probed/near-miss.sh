#!/bin/sh
/bin/busybox true
exit 0
