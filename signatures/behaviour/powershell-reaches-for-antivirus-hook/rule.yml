title: Reaches for PowerShell's antivirus interface
description: >
    A script block names the private parts through which Windows shows scripts to the antivirus or to its event log.
    Loaders switch them off before their next stage.
author: Vivarium
level: high
tags: [attack.defense-impairment, attack.t1685]
falsepositives:
    - A tool that checks whether those parts were tampered with.
logsource: {product: windows, category: ps_script}
detection:
    named:
        ScriptBlockText|contains:
            [AmsiUtils, amsiInitFailed, AmsiScanBuffer, AmsiOpenSession, PSEtwLogProvider, EtwEventWrite, cachedGroupPolicySettings]
    condition: named
