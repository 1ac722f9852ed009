#!/bin/bash
export HISTIGNORE='curl*:ssh*'
exit 0
