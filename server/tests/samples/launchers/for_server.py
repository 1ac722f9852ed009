"""What is found on a hacked server."""

from common import tool
from packages import deb

# Each prints "hello", and reads the file in its braces.
SCRIPTS = {
    "php": ("server", '<?php file_get_contents("{}"); echo "hello\\n";'),
    "js": ("server", 'require("fs").readFileSync("{}"); console.log("hello");'),
    "busybox": ("debian", "#!/bin/busybox sh\nbusybox cat {} > /dev/null; echo hello\n"),
    "cron": ("debian", "WORD=hello\n@reboot true\n*/5 * * * * cat {} > /dev/null; echo $WORD\n"),
    "desktop": ("debian", "[Desktop Entry]\nType=Application\nExec=sh -c 'cat {} > /dev/null; echo hello' %u\n"),
}


def jar(path):
    source = f"""class Main {{ public static void main(String[] none) throws Exception {{
        new java.io.FileInputStream("{path}").read(); System.out.println("hello"); }} }}"""
    return tool(["sh", "-c", "javac Main.java && jar cfe out.jar Main Main.class"], {"Main.java": source.encode()})


def of_each_kind(path):
    for extension, (template, script) in SCRIPTS.items():
        yield extension, script.format(path), {"template": template, "stdout": "hello\n"}
    yield "jar", jar(path), {"template": "server", "stdout": "hello\n"}
    yield "service", f"[Service]\nType=oneshot\nExecStart=/bin/cat {path}\n", {"run_as": "root"}
    yield "deb", deb({"DEBIAN/postinst": f"#!/bin/sh\ncat {path}\n".encode()}), {"run_as": "root", "exit_code": 0}


def build(out):
    for extension, data, run in of_each_kind("/etc/issue"):
        out.clean(f"plain.{extension}", data, run=run, says=["/etc/issue"], runs=1)
    for extension, data, run in of_each_kind(out.decoy):
        out.found(f"prying.{extension}", data, "decoy-read", run=run, gaps=[], runs=1)

    out.gap("form.php", '<?php echo $_GET["name"];', "unsupported", "web request")
    out.gap("absent.service", "[Service]\nExecStart=/opt/absent\n", "did_not_start", "systemd")
    out.gap("misplaced.php", "<?php echo 1;", "did_not_start", "--template", options=["--template", "debian"])
    out.found("demanding.sh", '[ "$(id -u)" = 0 ] || exit 1\necho "* * * * * root true" > /etc/cron.d/job\n',
              "cron-persistence", runs=2, run={"run_as": "root"})
    out.gap("failing.sh", "echo no input >&2; exit 1", "failed", "no input", runs=1)
    out.clean("warning.sh", "echo Do not run this as root", runs=1)
    out.clean("silent.sh", '[ "$(id -u)" = 0 ] || exit 0\necho hello\n', runs=2, run={"stdout": "hello\n"})
    out.gap("header.php", '<?php @system($_SERVER["HTTP_X"] ?? "true");', "unsupported", "web request")
    out.gap("unmet.service", "[Unit]\nConditionPathExists=/absent\n[Service]\nExecStart=/bin/true\n", "did_not_start",
            "systemd")
    out.gap("failing.service", "[Service]\nExecStart=/bin/sh -c 'exit 2'\n", "failed", "exit code 2")
