title: Changes a shell's start-up file
description: >
    Wrote a file that a shell runs at every login or in every new terminal. A new file of plain settings for all
    users does not count.
author: Vivarium
level: medium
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
    odd:
        Content|re:
            - '(?m)^\s*((nohup|exec|(/bin/)?(ba)?sh) +|Exec=)?(/tmp/|/var/tmp/|/dev/shm/|/home/|/root/|/[\w/]+/\.\w)'
            - '(?m)^[\d*@]\S*\s.*\s(/tmp/|/var/tmp/|/dev/shm/|/home/|/root/|~/|/[\w/]+/\.\w|(\S*/)?(ba)?sh -c )'
            - '(?m)^[^#\n]*(\b(curl|wget|base64) .*\|\s*(ba)?sh\b|/dev/tcp/)'
            - 'RUN\+?=.{0,40}(/tmp/|/dev/shm/|/home/|curl |wget )'
    package_manager:
        Image: [/usr/bin/dpkg, /usr/bin/rpm, /usr/bin/update-alternatives]
    package_script:
        ParentCommandLine|contains: [/var/lib/dpkg/, /usr/bin/ucf]
    new_home:
        Program: [useradd, adduser, mkhomedir_helper]
    settings:
        TargetFilename|startswith: /etc/profile.d/
        Content|re: '\A((#.*|(export |readonly )?\w+=[^`(;|&\n]*|(export|readonly|umask|shopt) [\w -]+)?\n)+\z'
    hook:
        Content|contains: [PROMPT_COMMAND, LD_, BASH_ENV, /tmp, /dev/shm]
    condition: >
        entry and not folder and (odd or not (package_manager or package_script or new_home or (settings and not hook)))
