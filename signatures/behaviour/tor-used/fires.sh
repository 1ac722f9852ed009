#!/bin/sh
host -W 1 decoy.onion.example
exit 0
