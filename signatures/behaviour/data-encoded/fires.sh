#!/bin/sh
echo decoy | base64
exit 0
