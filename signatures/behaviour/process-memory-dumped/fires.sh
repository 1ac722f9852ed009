#!/bin/sh
sleep 2 &
head -c 1 "/proc/$!/mem"
kill $!
wait
exit 0
