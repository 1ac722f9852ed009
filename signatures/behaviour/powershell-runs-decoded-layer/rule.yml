title: Runs PowerShell that it decoded
description: >
    A script block decodes, inflates or decrypts text, and hands text to the interpreter.
author: Vivarium
level: medium
tags: [attack.stealth, attack.t1140, attack.t1027.010]
falsepositives:
    - A management agent that packs the scripts that it sends.
logsource: {product: windows, category: ps_script}
detection:
    decodes:
        ScriptBlockText|re: '(?i)FromBase64String|CreateDecryptor|(GZip|Deflate)Stream|SecureStringToBSTR|-bxor\b|\[char\[\]\]\s*\(\s*\d+\s*,'
    evaluates:
        ScriptBlockText|re: '(?i)\b(iex|invoke-expression|InvokeScript|NewScriptBlock)\b|scriptblock\]::create|[&.]\s*\(\s*\$(pshome|shellid|env:comspec)\['
    condition: decodes and evaluates
