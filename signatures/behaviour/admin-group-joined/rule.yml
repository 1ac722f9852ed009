title: Adds an account to a group that amounts to root
description: >
    Put an account in sudo, wheel or a like group.
author: Vivarium
level: medium
# Persistence, as a new account and an SSH key are, so that granting access counts once.
tags: [attack.persistence, attack.t1098.007]
falsepositives:
    - A script that provisions an administrator.
logsource: {product: linux, category: process_creation}
detection:
    option:
        Program: [usermod, useradd]
        Args|re: '(^| )(-[a-z]*[Gg]|--groups|--gid)[ =]?(\S+,)?(sudo|wheel|root|admin|disk|shadow)(,| |$)'
    member:
        Program: gpasswd
        Args|re: '(-a|--add|-M) \S+ (sudo|wheel|root|admin|disk|shadow)$'
    debian:
        Program: [adduser, addgroup]
        Args|re: '^(--quiet )?[^- ]\S* (sudo|wheel|root|admin|disk|shadow)$'
    condition: option or member or debian
