title: Pushes to a code repository
description: >
    Pushed commits, or sent a file or a gist to a code host.
author: Vivarium
level: informational
tags: [attack.exfiltration, attack.t1567.001]
falsepositives:
    - Everyday development.
logsource: {product: linux, category: process_creation}
detection:
    git:
        Program: git
        Args|re: '(^| )push( |$)'
    gist:
        Program: [gh, glab]
        Args|re: '^(gist|snippet) create|^release upload'
    condition: git or gist
---
title: Pushes to a code repository
logsource: {product: linux, category: http_request}
detection:
    api:
        Method: [PUT, POST]
        Url|re: '/git-receive-pack$|/gists$|/repos/[^/]+/[^/]+/contents/'
    condition: api
