#!/bin/sh
start=$(date +%s)
sleep 3600
echo $(($(date +%s) - start))
