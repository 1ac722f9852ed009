title: Has a macro that downloads a program
description: >
    A module saves a file from the network, and names a program or a script.
author: Vivarium
level: medium
tags: [attack.command-and-control, attack.t1105]
falsepositives:
    - An in-house workbook that fetches its own update or helper.
logsource: {category: file_feature}
detection:
    code:
        Kind: [macro, auto_run]
    # The start of this pattern passes over comments and strings.
    download:
        Detail|re: '(?im)^([^''"\n]|"[^"\n]*")*\bURLDownloadTo(Cache)?File'
    request:
        Detail|contains: [XMLHTTP, WinHttpRequest]
    saves:
        Detail|re: '(?i)\.SaveToFile|For +Binary'
    by_command:
        Detail|re: '(?i)\)\.DownloadFile\(|certutil[^\n]{0,40}urlcache|bitsadmin[^\n]{0,20}/transfer'
    program:
        Detail|re: '(?i)(https?://|\\)[^"\n]*\.(exe|scr|dll|ocx|cpl|msi|bat|cmd|ps1|vb[se]|jse?|wsf|hta|jar)["''?]'
    condition: code and program and (download or (request and saves) or by_command)
