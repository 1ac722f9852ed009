#!/bin/sh
ip neigh
exit 0
