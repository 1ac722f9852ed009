#!/bin/bash
for try in {1..12}; do (: > /dev/tcp/127.0.0.1/8080) 2> /dev/null; done
exit 0
