title: Has a macro that starts by itself and runs a command or downloads
description: >
    The module of a macro that starts by itself also starts a program, or saves a file from the network.
author: Vivarium
level: high
tags: [attack.execution, attack.t1059.005, attack.t1204.002]
falsepositives:
    - An in-house workbook that starts a tool or fetches its own update.
logsource: {category: file_feature}
detection:
    start:
        Kind: auto_run
    # The start of these two patterns passes over comments and strings.
    shell:
        Detail|re: '(?im)^([^''"\n]|"[^"\n]*")*\b(Shell|ShellExecute(Ex)?[AW]?|WinExec|CreateProcess[AW]?|MacScript)\$?([ \t]*[("]|[ \t]+[a-z_][a-z0-9_]*[ \t]*([,&+(.$:\r\n]|$))'
    download:
        Detail|re: '(?im)^([^''"\n]|"[^"\n]*")*\bURLDownloadTo(Cache)?File'
    script_host:
        Detail|re: '(?i)WScript\.Shell'
    script_host_runs:
        Detail|re: '(?i)\.(Run|Exec)\b'
    # Application.Run calls another macro.
    other_macro:
        Detail|re: '(?i)\bApplication\.Run\b'
    wmi:
        Detail|contains|all: [Win32_Process, .Create]
    request:
        Detail|contains: [XMLHTTP, WinHttpRequest]
    saves:
        Detail|contains: SaveToFile
    # Opening a folder or a note is ordinary, unless the module names an interpreter too.
    viewer:
        Detail|re: '(?i)\b(Shell|Run)[ \t(]*"(explorer|notepad)(\.exe)?[ "]'
    interpreter:
        Detail|re: '(?i)["\\/ ](cmd|powershell|pwsh|[wc]script|mshta|rundll32|regsvr32|msiexec|certutil|bitsadmin|wmic|curl|wget|bash|sh)(\.exe|["]| +[-/"]| +https?:)'
    condition: >-
        start and (download or wmi or (request and saves) or (shell and (interpreter or not viewer))
        or (script_host and script_host_runs and (interpreter or not (viewer or other_macro))))
