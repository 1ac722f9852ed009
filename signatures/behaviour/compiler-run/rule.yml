title: Compiles a program
description: >
    Ran a compiler on source code.
author: Vivarium
level: informational
tags: [attack.stealth, attack.t1027.004]
falsepositives:
    - Any build.
logsource: {product: linux, category: process_creation}
detection:
    c:
        Program: [gcc, cc, g++, c++, clang, clang++, tcc, '*-gcc', rustc, javac, mcs, nasm]
        Args|re:
            - '\.(c|cc|cpp|cxx|rs|java|cs|s|S|asm)( |$)'
            - '(^| )-x ?c'
    go:
        Program: go
        Args|re: '^(build|run|install)( |$)'
    condition: c or go
