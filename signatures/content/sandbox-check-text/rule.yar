import "math"

rule sandbox_check_text {
    meta:
        title = "Holds checks for a virtual machine"
        description = "Names hypervisors together with the places where they show."
        author = "Vivarium"
        severity = "low"
        attack = "T1497.001"
        tactic = "stealth"
        scope = "file"
        falsepositives = "A hardware inventory, or an installer that picks the tools for its hypervisor."
    strings:
        $name_qemu = "qemu" nocase fullword
        $name_vmware = "vmware" nocase fullword
        $name_virtualbox = /virtualbox|vbox(guest|service|sf)|innotek/ nocase
        $name_bochs = "bochs" nocase fullword
        $name_flag = /["' ]hypervisor["' ]|\x00hypervisor\x00/
        $place_cpu = "/proc/cpuinfo"
        $place_modules = "/proc/modules"
        $place_dmi = "/dmi/id"
        $cpuid = /KVMKVMKVM|VMwareVMware|TCGTCGTCGTCG|VBoxVBoxVBox|XenVMMXenVMM/
        $card = /08:00:27|00:0c:29|00:50:56|52:54:00/ nocase
    condition:
        // Large programs carry libraries that know every hypervisor.
        filesize < 2MB and (#cpuid >= 2 or #card >= 3 or (2 of ($name_*) and any of ($place_*)))
        or (filesize < 64KB and any of ($name_*) and ($place_dmi or $place_modules))
        // Many scripts count processors, so one name counts only near that file's.
        or (filesize < 64KB and for any i in (1..#place_cpu) : (
            any of ($name_*) in (math.max(0, @place_cpu[i] - 300)..@place_cpu[i] + 300)
        ))
}
