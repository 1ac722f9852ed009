#!/bin/sh
cat /proc/$$/status
exit 0
