#!/bin/sh
cat ~/Documents/vault.kdbx
exit 0
