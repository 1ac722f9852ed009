#!/bin/sh
nohup true > /dev/null 2>&1
exit 0
