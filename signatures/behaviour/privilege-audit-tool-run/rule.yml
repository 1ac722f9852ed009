title: Runs a tool that maps ways to more rights
description: >
    Started a script or program whose name is that of a known tool for surveying a machine after a break-in.
author: Vivarium
level: medium
tags: [attack.discovery, attack.t1082]
falsepositives:
    - A penetration test.
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program|startswith: [linpeas, linenum.sh, linux-exploit-suggester, linuxprivchecker, unix-privesc-check]
    script:
        Program: [sh, bash, dash, python, python3, perl]
        Args|re: '(?i)^(\S*/)?(linpeas|linenum\.sh|linux-exploit-suggester|linuxprivchecker|unix-privesc-check)'
    condition: tool or script
