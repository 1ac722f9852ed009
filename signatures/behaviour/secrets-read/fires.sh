#!/bin/sh
cat ~/.ssh/id_decoy ~/.aws/credentials > /dev/null
exit 0
