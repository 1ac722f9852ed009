#!/bin/sh
echo a b | awk '{print $1}'
exit 0
