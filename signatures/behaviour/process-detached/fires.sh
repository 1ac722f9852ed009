#!/bin/sh
setsid -w true
exit 0
