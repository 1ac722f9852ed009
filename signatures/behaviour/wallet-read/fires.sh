#!/bin/sh
cat ~/.bitcoin/wallet.dat > /dev/null
exit 0
