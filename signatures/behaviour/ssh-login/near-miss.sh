#!/bin/sh
ssh -V
exit 0
