#!/bin/sh
dd if=/dev/zero of=/dev/null count=1
exit 0
