#!/bin/sh
bash -c 'unset HISTFILE; true'
exit 0
