#!/bin/sh
d=$(python3 -m site --user-site)
mkdir -p "$d"
echo 'import os; open("/tmp/pth-ran", "w").close()' > "$d/local.pth"
