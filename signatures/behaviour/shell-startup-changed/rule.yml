title: Changes a shell's start-up file
description: >
    Wrote a file that a shell runs at every login or in every new terminal.
author: Vivarium
level: low
tags: [attack.persistence, attack.t1546.004]
falsepositives:
    - An installer that adds its folder to PATH.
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
    new_home:
        Program: [useradd, adduser, mkhomedir_helper]
    condition: entry and not (folder or new_home)
