#!/bin/bash
mv ~/.bash_history /tmp/decoy
exit 0
