#!/bin/sh
xdotool getdisplaygeometry
exit 0
