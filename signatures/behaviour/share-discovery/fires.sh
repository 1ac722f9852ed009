#!/bin/sh
cat /etc/exports
exit 0
