#!/bin/sh
cat ~/.aws/credentials > /dev/null
exit 0
