#!/bin/sh
echo decoy | openssl dgst -sha256
exit 0
