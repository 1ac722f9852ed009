title: Runs commands through a deployment tool
description: >
    Started a tool that runs commands or installs software on many machines.
author: Vivarium
level: informational
tags: [attack.lateral-movement, attack.t1072]
falsepositives:
    - Configuration management.
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [ansible, ansible-playbook, salt, salt-ssh, salt-cp, knife, bolt, mco, clush]
    help:
        Args: ['--version', '--help', '-h']
    condition: tool and not help
