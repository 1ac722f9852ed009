rule share_loaded_text {
    meta:
        title = "Loads an icon or a picture from a remote share"
        description = "A shortcut, a library or a page names a share that Windows opens by itself, offering the reader's credentials."
        author = "Vivarium"
        severity = "medium"
        attack = "T1187"
        tactic = "credential-access"
        scope = "file"
        falsepositives = "A shortcut or a mail signature whose picture lies on a company's share under a public name or address."
    strings:
        $load_icon = /\nIcon(File|Resource) ?= ?(file:)?[\\\/]{2,5}[a-z0-9-]{1,63}\.[a-z0-9]/ nocase ascii wide
        $load_library = /<(url|iconReference)>(file:[\\\/]{2,5}|\\\\)[a-z0-9-]{1,63}\.[a-z0-9]/ nocase
        $load_picture = /<(img|bgsound)\s[^<>]{0,200}src=["']?(file:(\/\/|\/{4,5}|\/{0,3}\\\\)|\\\\)[a-z0-9-]{1,63}\.[a-z0-9]/ nocase
        $internal_address = /[\\\/]{2}(10\.[0-9]{1,3}|127\.0|192\.168|172\.(1[6-9]|2[0-9]|3[01]))\.[0-9]{1,3}\.[0-9]{1,3}[\\\/]/ ascii wide
        $internal_name = /[\\\/]{2}[a-z0-9.-]{1,80}\.(local|lan|corp|internal|intranet|home\.arpa)[\\\/]/ nocase ascii wide
    condition:
        // Each of them ends just after the first dot of its host, so an internal host begins within it.
        filesize < 1MB and for any of ($load_*) : (
            for any i in (1..#) : (
                not $internal_address in (@[i]..@[i] + ![i]) and not $internal_name in (@[i]..@[i] + ![i])
            )
        )
}
