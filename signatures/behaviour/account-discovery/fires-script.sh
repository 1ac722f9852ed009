#!/bin/bash
python3 -c 'import pwd; print(len(pwd.getpwall()))'
exit 0
