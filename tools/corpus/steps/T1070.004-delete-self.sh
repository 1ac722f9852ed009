#!/bin/sh
shred -u -- "$0"
