#!/bin/sh
echo 'ran once' >> ~/.decoy_history
bash -c history
exit 0
