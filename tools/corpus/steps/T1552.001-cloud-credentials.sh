#!/bin/sh
awk -F= '/key/ { print $2 }' "$HOME/.aws/credentials"
