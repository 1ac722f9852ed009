#!/bin/bash
for port in {20..32}; do (: > "/dev/tcp/127.0.0.1/$port") 2> /dev/null; done
exit 0
