title: Has the means to run machine code from PowerShell
description: >
    A script block asks Windows for executable memory, and has a way to jump into it or into another process.
author: Vivarium
level: high
tags: [attack.stealth, attack.t1620, attack.t1055]
falsepositives:
    - A debugger or a profiler that is written in PowerShell.
logsource: {product: windows, category: ps_script}
detection:
    allocates:
        ScriptBlockText|contains: [VirtualAlloc, VirtualProtect, NtAllocateVirtualMemory]
    enters:
        ScriptBlockText|contains:
            [GetDelegateForFunctionPointer, CreateThread, CreateRemoteThread, QueueUserAPC, CallWindowProc, WriteProcessMemory]
    condition: allocates and enters
