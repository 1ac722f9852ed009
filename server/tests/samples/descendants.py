"""Leaves a file from a thread, from a daemon that outlives it, and from a service that systemd starts."""

import os
import subprocess
import threading
import time

threading.Thread(target=lambda: open("/tmp/by-thread", "w").close()).start()
subprocess.run(["systemd-run", "--quiet", "touch", "/tmp/by-service"], check=True)
if os.fork() == 0:
    os.setsid()
    if os.fork() == 0:
        os.closerange(0, 3)
        time.sleep(2)
        open("/tmp/by-daemon", "w").close()
    os._exit(0)
