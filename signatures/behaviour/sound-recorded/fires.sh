#!/bin/sh
cp /bin/true /tmp/arecord
/tmp/arecord -d 1 /tmp/room.wav
exit 0
