#!/bin/sh
useradd --no-create-home --shell /bin/sh decoy
exit 0
