#!/bin/sh
python3 -c 'import os; f = os.memfd_create("m"); os.write(f, open("/usr/bin/id", "rb").read()); os.execve(f, ["id"], {})'
