#!/bin/bash
exec 3<> /dev/tcp/198.51.100.7/4444 && echo hello >&3
