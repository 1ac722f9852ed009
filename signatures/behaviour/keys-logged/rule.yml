title: Records what is typed
description: >
    Opened the kernel's input events, ran a program that prints each key, or had terminals or shells record their
    input.
author: Vivarium
level: medium
tags: [attack.collection, attack.t1056.001]
falsepositives:
    - Programs for hot keys or game controllers, and audited servers.
logsource: {product: linux, category: file_access}
detection:
    device:
        Action: read
        TargetFilename|re: '^/dev/input/(event\d+|by-(id|path)/.*kbd)$'
    systemd:
        Image|re: '^/usr/(lib/systemd/|bin/(systemctl|journalctl|loginctl|udevadm|systemd-))'
    display:
        Program: Xorg
    condition: device and not (systemd or display)
---
title: Records what is typed
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [logkeys, showkey, evtest, xspy, keysniffer]
    x11:
        Program: xinput
        Args|re: '(^| )(--)?test(-xi2)?( |$)'
    events:
        Program: libinput
        Args|contains: '--show-keycodes'
    terminal:
        Program: script
        Args|re: '(^| )(-[IB]|--log-(in|io))\b'
    library:
        Program|startswith: python
        Args|contains|all: [pynput, Listener]
    condition: tool or x11 or events or terminal or library
---
title: Records what is typed
logsource: {product: linux, category: file_event}
detection:
    audit:
        TargetFilename|startswith: /etc/pam.d/
        Content|re: 'pam_tty_audit\.so.*enable='
    shell:
        TargetFilename|re: '(bashrc|profile|zshrc|/profile\.d/.+)$'
        Content|re:
            - 'PROMPT_COMMAND=.*history.*(logger|curl|tee |/dev/tcp)'
            - 'trap .*BASH_COMMAND.*(logger|curl|>>).* DEBUG'
    condition: audit or shell
