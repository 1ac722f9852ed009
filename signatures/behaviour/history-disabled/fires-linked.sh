#!/bin/bash
ln -sf /dev/null ~/.bash_history
exit 0
