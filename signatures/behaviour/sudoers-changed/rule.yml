title: Changes who may use sudo
description: >
    Wrote sudo's policy, which can give an account root without a password.
author: Vivarium
level: medium
# Persistence, as a new account and an SSH key are, so that granting access counts once.
tags: [attack.persistence, attack.t1548.003, attack.t1098]
falsepositives:
    - A script that provisions an administrator.
logsource: {product: linux, category: file_event}
detection:
    policy:
        TargetFilename: [/etc/sudoers, /etc/sudoers.tmp, '/etc/sudoers.d/?*', /etc/doas.conf, '/usr/local/etc/sudoers*',
            /etc/sudo.conf]
    condition: policy
---
title: Changes who may use sudo
logsource: {product: linux, category: process_creation}
detection:
    # An edit of a missing or protected file fails before it writes.
    editor:
        Program: [ed, ex, vi, vim, nano, emacs, sudoedit]
    in_place:
        Program: [sed, perl]
        Args|re: '(^| )(-[nprE]*i|--in-place)'
    policy:
        Args|re: '/etc/(sudoers|doas\.conf)'
    condition: (editor or in_place) and policy
