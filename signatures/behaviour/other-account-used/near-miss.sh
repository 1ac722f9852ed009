#!/bin/sh
id daemon
exit 0
