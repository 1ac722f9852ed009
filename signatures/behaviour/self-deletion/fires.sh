#!/bin/sh
rm -- "$0"
exit 0
