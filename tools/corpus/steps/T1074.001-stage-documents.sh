#!/bin/sh
mkdir -p /tmp/.stage
cp -r "$HOME/Documents" /tmp/.stage/
