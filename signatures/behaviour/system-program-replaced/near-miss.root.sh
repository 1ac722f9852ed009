#!/bin/sh
install /bin/true /usr/local/bin/decoy
exit 0
