title: Installs an extension for an editor
description: >
    Added an extension or a plug-in that an editor loads when it starts.
author: Vivarium
level: low
tags: [attack.persistence, attack.t1176.002]
falsepositives:
    - A script that sets up a developer's machine.
logsource: {product: linux, category: file_event}
detection:
    plugin:
        TargetFilename: ['*/.vscode*/extensions/*', '*/.cursor/extensions/*', '*/.vim/plugin/*',
            '*/.vim/pack/*/start/*', '*/.config/nvim/plugin/*', '*/.local/share/JetBrains/*.jar']
    folder:
        Action: create_folder
    condition: plugin and not folder
---
title: Installs an extension for an editor
logsource: {product: linux, category: process_creation}
detection:
    install:
        Program: [code, code-insiders, codium, cursor, code-server]
        Args|re: '--install-extension'
    condition: install
