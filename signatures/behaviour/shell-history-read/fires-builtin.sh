#!/bin/bash
while read -r line; do :; done < ~/.bash_history
exit 0
