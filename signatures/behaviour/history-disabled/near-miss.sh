#!/bin/sh
bash -c 'HISTSIZE=5000; true'
exit 0
