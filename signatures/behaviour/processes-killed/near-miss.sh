#!/bin/sh
kill -0 1
sleep 30 &
kill -KILL $!
exit 0
