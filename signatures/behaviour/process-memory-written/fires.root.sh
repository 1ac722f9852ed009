#!/bin/sh
sleep 5 &
# Opens it and writes nothing.
true 3<> "/proc/$!/mem"
kill $!
exit 0
