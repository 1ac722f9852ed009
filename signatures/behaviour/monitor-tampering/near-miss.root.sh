#!/bin/sh
# Looks at every process, and signals only its own.
ps auxe > /dev/null
sleep 30 &
kill -KILL $!
