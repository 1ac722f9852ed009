title: Dumps the memory that holds passwords
description: >
    Asked for a copy of the memory of LSASS, where Windows keeps the secrets of everyone who is logged on.
author: Vivarium
level: high
tags: [attack.credential-access, attack.t1003.001]
falsepositives:
    - An engineer who looks into a crash of that process.
logsource: {product: windows, category: process_creation}
detection:
    dumper:
        Program|contains: [dump, rdrleakdiag]
        Args|contains: lsass
    library:
        CommandLine|re: '(?i)comsvcs.*(MiniDump|#\+?0*24).*lsass|lsass.*comsvcs.*(MiniDump|#\+?0*24)'
    module:
        Args|contains: 'sekurlsa::'
    condition: dumper or library or module
---
title: Dumps the memory that holds passwords
logsource: {product: windows, category: file_event}
detection:
    dump:
        TargetFilename|re: '(?i)\\lsass[^\\]*\.(dmp|dump)$'
    condition: dump
---
title: Dumps the memory that holds passwords
logsource: {product: windows, category: api_call}
detection:
    memory:
        Api: NtReadVirtualMemory
        Arguments|endswith: 'lsass.exe'
    condition: memory
