#!/bin/sh
getent shadow | cut -d: -f1,2
