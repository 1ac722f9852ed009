title: Plants a command in a shell's start-up file
description: >
    Left a shell's start-up file with a line that runs something temporary, hidden or in the background, uses a network
    tool, wraps sudo or ssh, or names a proxy by its address. It also counts if an unknown program wrote the file
    unasked, or its content was not kept.
author: Vivarium
level: medium
tags: [attack.persistence, attack.t1546.004]
falsepositives:
    - Personal settings that start an agent, or have an alias for curl.
logsource: {product: linux, category: file_event}
detection:
    entry:
        TargetFilename|re:
            - '^(/root|/home/[^/]+|/etc/skel)/+\.(bashrc(\.d/.+)?|bash_(profile|login|logout|aliases)|profile)$'
            - '^(/root|/home/[^/]+|/etc/skel)/+\.(z(shrc|shenv|profile|login|logout)|(k|t?c)?shrc|login)$'
            - '/\.config/fish/(config|conf\.d/.+)\.fish$'
            - '^/etc/(profile(\.local)?|bash\.bash(rc|_logout)(\.local)?|bashrc|environment|profile\.d/.+)$'
            - '^/etc/(zsh/z.+|zshrc|zshenv|zprofile|csh\.(cshrc|login))$'
    folder:
        Action: create_folder
    odd:
        Content|re:
            # Runs something in a temporary folder, or in a hidden one other than .local/bin.
            - '(?m)^([^#\n]*([;&(]|Exec\w*=[-@+!]*|RUN\+?=))?[ \t]*["'']?((/var)?/tmp/[\w.]|/dev/shm/|[\w~$%{}/-]*/\.([^l/\s]|l[^o]|lo[^c]|loc[^a]|local/[^b]))'
            - '(?m)^[^#\n]*\b(nohup|setsid|exec|(ba|da)?sh|python3?|perl|php|node)( -\S+)* +["'']?((/var)?/tmp/[\w.]|/dev/shm/|[\w~$%{}/-]*/\.([^l/\s]|l[^o]|lo[^c]|loc[^a]|local/[^b]))'
            - '(?m)^[^#\n]*(\b(curl|wget|base64) .*\|\s*(\S*/)?(ba|da)?sh\b|/dev/(tcp|udp)/)'
    package_manager:
        Image: [/usr/bin/dpkg, /usr/bin/rpm, /usr/bin/update-alternatives]
    package_script:
        ParentCommandLine|contains: [/var/lib/dpkg/, /usr/bin/ucf]
    new_home:
        Program: [useradd, adduser, mkhomedir_helper]
    hook:
        Content|re:
            - '(?m)^[^#\n]*\b((curl|wget|nc|ncat|netcat|socat|tftp|base64) |(python3?|perl|php) -[cer] |cd (/var)?/tmp\b|cd /dev/shm)'
            # Starts something in the background.
            - '(?m)^[^#\n]*(\b(nohup|setsid|disown)\b|[^&\n]&[ \t)]*(fi|\})?$)'
            # Stands in for a command that takes a password, or watches every command.
            - '(?m)^\s*(alias (sudo|su|ssh|passwd)=.?[^s"\x27]|(function +)?(sudo|su|ssh|passwd) *(\(\)|\{))'
            - '(?m)^[^#\n]*(\b(LD_PRELOAD|LD_AUDIT|BASH_ENV)=|\btrap .* DEBUG|PROMPT_COMMAND=.*(>|/tmp/|\btee |\blogger ))'
            # Takes commands or settings from a temporary folder, a cache, or a hidden name in a hidden folder.
            - '(?m)^[^#\n]*(PATH=|\bsource |(^|\s)\. |\balias \w+=)\S*(/tmp\b|/dev/shm|/\.cache/|/\.\w+/([\w/-]+/)?\.\w|/\.[. ]+/)'
            - '(?im)^[^#\n]*_proxy=\S*//(\S+@)?\d+\.\d+\.\d+\.\d'
    # An unknown compiled program that does so unasked, and not because its arguments say so.
    unasked:
        ImageOrigin: [sample, written, downloaded]
        Args|re: '^$'
    known:
        Content|re: '^'
    linked:
        Action: link
    from_temporary:
        SourceFilename|startswith: [/tmp/, /var/tmp/, /dev/shm/]
    condition: >
        entry and not folder and (odd or ((hook or unasked or from_temporary or not (known or linked)) and not
        (package_manager or package_script or new_home)))
