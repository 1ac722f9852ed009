title: Runs a program under the name of a part of Windows
description: >
    Started a program that is named like one of Windows's core processes, from a folder where that process does not
    live.
author: Vivarium
level: high
tags: [attack.stealth, attack.t1036.005]
falsepositives:
    - A program whose own helper happens to have such a name.
logsource: {product: windows, category: process_creation}
detection:
    named:
        Image|re:
            - '(?i)\\(svchost|lsass|csrss|smss|winlogon|wininit|spoolsv|dllhost|taskhostw?)\.exe$'
            - '(?i)\\(conhost|dwm|explorer|RuntimeBroker|sihost|ctfmon|WmiPrvSE|scvhost|svch0st)\.exe$'
    home:
        Image|re: '(?i)^C:\\Windows\\((System32|SysWOW64)\\(wbem\\)?[^\\]+|explorer\.exe)$'
    condition: named and not home
