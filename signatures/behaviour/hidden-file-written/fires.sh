#!/bin/sh
mkdir /tmp/.decoy
exit 0
