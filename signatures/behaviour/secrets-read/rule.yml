title: Reaches for files that hold credentials
description: >
    Opened or searched for the file in which a cloud, cluster, database or developer tool keeps its password or token,
    whether or not it exists.
author: Vivarium
level: medium
tags: [attack.credential-access, attack.t1552.001]
falsepositives:
    - A backup of a home folder, or a cloud client that reads its own credentials.
logsource: {product: linux, category: file_access}
detection:
    secret:
        TargetFilename|re:
            - '/\.(aws/(credentials|sso/cache/.+)|azure/[^/]*[tT]oken[^/]*|config/gcloud/[^/]*(credentials|tokens)[^/]*)$'
            - '/\.(kube/config|docker/config\.json|config/(gh/hosts\.yml|rclone/rclone\.conf)|oci/[^/]+\.pem)$'
            - '/\.(git-credentials|netrc|pgpass|vault-token|s3cfg|passwd-s3fs|boto|pypirc|cargo/credentials(\.toml)?)$'
            - '/(\.terraform\.d/credentials\.tfrc\.json|filezilla/(sitemanager|recentservers)\.xml)$'
            - '/secrets/kubernetes\.io/serviceaccount/token$'
    web_client:
        Image: [/usr/bin/wget, /usr/bin/curl]
        TargetFilename|endswith: /.netrc
    own_client:
        ImageOrigin: guest
        Program: [aws, az, gcloud, kubectl, helm, docker, git, gh, psql, rclone, vault, terraform]
    walk:
        Action: list
        Refused: false
    # A backup of a whole home folder.
    sweep:
        Program: [tar, rsync, zip, borg, restic]
        CommandLine|re: ' (/home(/[^/ ]+)?|/root)/?( |$)'
    aimed:
        CommandLine|re: ' ([^ -]\S*/)?\.\w| -[T@]|files-from'
    condition: secret and not (web_client or own_client) and not walk and (aimed or not sweep)
---
title: Reaches for files that hold credentials
logsource: {product: linux, category: process_creation}
detection:
    search:
        Program: [find, locate, mlocate, plocate, fd, fdfind]
        Args|contains: [.aws/credentials, .git-credentials, .netrc, .pgpass, .vault-token, accessTokens.json,
            credentials.db]
    in_cloud_folder:
        Program: find
        Args|re: '\.(aws|azure|oci)\b.*-i?name'
    condition: search or in_cloud_folder
