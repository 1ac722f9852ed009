#!/bin/sh
ip -V
exit 0
