#!/bin/sh
cat ~/.bitcoin/bitcoin.conf
exit 0
