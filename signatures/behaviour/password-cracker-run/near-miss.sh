#!/bin/sh
openssl passwd -6 decoy
exit 0
