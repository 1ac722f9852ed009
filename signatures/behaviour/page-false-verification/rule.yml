title: A page has its reader paste a command to pass a check
description: >
    The page poses as a test for robots or as an error, and tells the reader to paste something into the Run dialog, a
    terminal or Explorer's address bar.
author: Vivarium
level: medium
tags: [attack.execution, attack.t1204.004]
falsepositives:
    - A short warning that describes this trick.
    - A help page with a command that mends an error.
logsource: {product: browser, category: page_clipboard}
detection:
    command:
        IsCommand: true
    check:
        PageText|re: '(?i)not a (ro)?bot|(are|re) (a )?human|human verif|captcha|verification (steps|id|code)'
    hidden:
        Shown: false
    excuse:
        PageText|re: '(?i)verif|\bfix\b|error|address bar|ctrl\W{0,3}v\b|\bwin(dows)?( key| button)?\W{0,6}\+\W{0,3}r\b'
    condition: command and (check or (hidden and excuse))
---
title: A page has its reader paste a command to pass a check
logsource: {product: browser, category: page_content}
detection:
    check:
        Text|re: '(?i)not a (ro)?bot|(are|re) (a )?human|human verif|captcha|verification (steps|id|code)'
    opens:
        Text|re: '(?i)\bwin(dows)?( key| button)?\W{0,6}\+\W{0,3}[rx]\b|[⊞❖]\W{0,3}r\b|run (dialog|box|window)|terminal|powershell|file explorer'
    pastes:
        Text|re: '(?i)(ctrl|cmd|command|⌘)\W{0,3}(shift\W{0,3})?v\b|\bpaste\b'
    article:
        Text|re: '(?i)phishing|scam|malware|attacker|clickfix'
    condition: check and opens and pastes and not article
