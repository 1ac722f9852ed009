#!/bin/sh
strip --version
exit 0
