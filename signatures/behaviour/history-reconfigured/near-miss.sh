#!/bin/bash
export HISTTIMEFORMAT='%F '
exit 0
