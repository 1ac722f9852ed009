#!/bin/sh
cat ~/Documents/vault.txt
exit 0
