//! The machine's description for libvirt: only devices that a real PC has, and none that it does not use.

use serde::{Deserialize, Serialize};
use vivarium_model::evidence::Accelerator;

use crate::guest::files;
use crate::jail::OUTPUT;
use crate::wire::Mac;

pub const NAME: &str = "guest";
pub const QEMU: &str = "/usr/bin/qemu-system-x86_64";
pub const LAN_MAC: Mac = [0x3c, 0x97, 0x0e, 0x4a, 0x7b, 0x12];
pub const CONTROL_MAC: Mac = [0x3c, 0x97, 0x0e, 0x4a, 0x7b, 0x13];

/// Paths inside the jail.
pub const ROOT: &str = "/root-disk";
pub const SNAPSHOT: &str = "/snapshot";
pub const OVERLAY: &str = "/tmp/overlay.qcow2";
pub const CONSOLE: &str = "/tmp/console.log";
pub const QMP_SOCKET: &str = "/tmp/qmp.sock";
pub const LAN_SOCKET: &str = "/tmp/lan.sock";
pub const CONTROL_SOCKET: &str = "/tmp/control.sock";

/// The probes rely on `nokaslr` and on small pages. A panic resets the machine, which the host notices.
/// Freed memory is left as it is for the host to read, and the guest has no secrets to guard from the sample.
const KERNEL_ARGUMENTS: &str = "root=/dev/sda rw quiet console=tty0 console=ttyS0 net.ifnames=0 panic=-1 nokaslr \
    transparent_hugepage=never init_on_alloc=0 mitigations=off preempt=none audit=0 lsm=capability,yama,bpf \
    nowatchdog no_timer_check";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hardware {
    pub memory_mib: u32,
    pub cpus: u32,
    pub accelerator: Accelerator,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Start {
    /// A cold boot whose RAM and disk end up in the output folder.
    Bake,
    Restore,
    /// A cold boot with ordinary RAM and an ordinary disk file, for libvirt's own snapshots.
    Conventional,
}

pub fn xml(hardware: &Hardware, start: Start) -> String {
    let Hardware { memory_mib, cpus, accelerator } = hardware;
    let (kind, cpu) = match accelerator {
        Accelerator::Kvm => ("kvm", "<cpu mode='host-passthrough'/>"),
        // Emulated SMAP crashes the guest's kernel under some programs, and emulated `rep movsb` is slow.
        Accelerator::Tcg => (
            "qemu",
            "<cpu mode='custom' check='none'><model>Haswell-noTSX</model>\
             <feature policy='disable' name='smap'/><feature policy='disable' name='erms'/></cpu>",
        ),
    };
    let folder = if start == Start::Bake { OUTPUT } else { SNAPSHOT };
    let disk = if start == Start::Restore { OVERLAY.into() } else { format!("{OUTPUT}/{}", files::DISK) };
    // What a clone writes is thrown away, so it need never be flushed.
    let cache = if start == Start::Conventional { "default" } else { "unsafe" };
    let serial = if start == Start::Restore { "'null'>".into() } else { format!("'file'><source path='{CONSOLE}'/>") };
    let (kernel, initrd) = (files::KERNEL, files::INITRD);
    let extras = qemu_arguments(hardware, start, folder);
    format!(
        "<domain type='{kind}' xmlns:qemu='http://libvirt.org/schemas/domain/qemu/1.0'>
  <name>{NAME}</name>
  <memory unit='MiB'>{memory_mib}</memory>
  <vcpu>{cpus}</vcpu>
  <os>
    <type arch='x86_64' machine='q35'>hvm</type>
    <kernel>{ROOT}/{kernel}</kernel>
    <initrd>{folder}/{initrd}</initrd>
    <cmdline>{KERNEL_ARGUMENTS}</cmdline>
  </os>
  <features><acpi/><apic/><vmport state='off'/></features>
  {cpu}
  <on_poweroff>restart</on_poweroff>
  <on_reboot>restart</on_reboot>
  <devices>
    <emulator>{QEMU}</emulator>
    <disk type='file' device='disk'>
      <driver name='qemu' type='qcow2' cache='{cache}' error_policy='report'/>
      <source file='{disk}'/>
      <target dev='sda' bus='sata'/>
    </disk>
    <serial type={serial}</serial>
    <video><model type='vga' vram='8192'/></video>
    <controller type='usb' model='none'/>
    <memballoon model='none'/>
  </devices>
  <qemu:commandline>{extras}</qemu:commandline>
</domain>"
    )
}

/// What libvirt has no words for: sockets for the cards and for commands, and RAM that clones share.
fn qemu_arguments(hardware: &Hardware, start: Start, folder: &str) -> String {
    let mut arguments = vec![
        ("-chardev", format!("socket,id=commands,path={QMP_SOCKET}")),
        ("-mon", "chardev=commands,mode=control".into()),
    ];
    for (id, socket, mac, slot) in [("lan", LAN_SOCKET, LAN_MAC, 0x18), ("control", CONTROL_SOCKET, CONTROL_MAC, 0x19)]
    {
        let mac = mac.map(|byte| format!("{byte:02x}")).join(":");
        arguments.push(("-netdev", format!("stream,id={id},server=off,addr.type=unix,addr.path={socket}")));
        arguments.push(("-device", format!("e1000e,netdev={id},mac={mac},bus=pcie.0,addr={slot:#x},romfile=")));
    }
    if start != Start::Conventional {
        let (size, ram, share) = (hardware.memory_mib, files::RAM, if start == Start::Bake { "on" } else { "off" });
        arguments.push((
            "-object",
            format!("memory-backend-file,id=ram,size={size}M,mem-path={folder}/{ram},share={share}"),
        ));
        arguments.push(("-machine", "memory-backend=ram".into()));
    }
    let mut environment = String::new();
    if start == Start::Restore {
        arguments.push(("-incoming", "defer".into()));
        environment = format!("<qemu:env name='LD_PRELOAD' value='{SNAPSHOT}/{}'/>", files::READ_ONLY_RAM);
    }
    let elements =
        arguments.iter().map(|(flag, value)| format!("<qemu:arg value='{flag}'/><qemu:arg value='{value}'/>"));
    elements.chain([environment]).collect()
}
