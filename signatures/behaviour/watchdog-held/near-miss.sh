#!/bin/sh
ls /dev > /dev/null
exit 0
