rule upx_packed {
    meta:
        title = "Is packed with UPX"
        description = "An ELF program with the marks of the UPX packer, which hides its strings until it runs."
        author = "Vivarium"
        severity = "low"
        attack = "T1027.002"
        tactic = "stealth"
        scope = "file"
        falsepositives = "A program that its maker packed to make it smaller."
    strings:
        $magic = "UPX!"
        $banner = "packed with the UPX executable packer"
    condition:
        uint32(0) == 0x464c457f and ($magic in (0..1024) or ($magic in (filesize - 64..filesize) and ($banner or #magic >= 2)))
}
