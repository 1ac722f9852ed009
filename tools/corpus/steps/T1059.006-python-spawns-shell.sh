#!/bin/sh
python3 -c 'import pty; pty.spawn(["/bin/sh", "-c", "id"])' < /dev/null
