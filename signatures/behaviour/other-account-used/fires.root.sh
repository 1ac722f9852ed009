#!/bin/sh
runuser -u daemon true
exit 0
