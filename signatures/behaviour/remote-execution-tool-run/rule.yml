title: Runs a tool that executes commands on Windows machines
description: >
    Started a program that logs in over SMB, WMI or WinRM to run commands there.
author: Vivarium
level: medium
tags: [attack.lateral-movement, attack.t1021]
falsepositives:
    - A penetration test, or administration of Windows from Linux.
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [psexec.py, smbexec.py, wmiexec.py, atexec.py, dcomexec.py, impacket-psexec, impacket-smbexec,
            impacket-wmiexec, impacket-atexec, evil-winrm, winexe, pth-winexe, crackmapexec, netexec, nxc]
    help:
        Args: ['--version', '--help', '-h']
    condition: tool and not help
