//! A service whose database lies behind a real PgBouncer, with its default settings.

use std::fs;
use std::net::TcpStream;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use super::rig::*;

#[test]
fn the_service_works_through_pgbouncer() {
    let (database, folder, port) = (Service::start("", 0), tempfile::tempdir().unwrap(), free_port());
    database.sql("CREATE DATABASE pooled");
    let settings = format!(
        "[databases]\npooled = host=/proc/self/cwd user=vivarium\n\
         [pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nauth_type = any\nunix_socket_dir =\n"
    );
    fs::write(folder.path().join("pgbouncer.ini"), settings).unwrap();
    fs::set_permissions(&folder, fs::Permissions::from_mode(0o755)).unwrap();
    // It refuses to run as root, and only the cluster's owner can reach the socket.
    let cluster = fs::File::open(database.home.path().join("postgres/data")).unwrap();
    let mut pooler = Command::new("/usr/sbin/pgbouncer");
    pooler.arg(folder.path().join("pgbouncer.ini")).uid(cluster.metadata().unwrap().uid());
    let _pooler = Process(pooler.current_dir("/proc/self/fd/0").stdin(cluster).stderr(Stdio::null()).spawn().unwrap());
    wait_until("PgBouncer listened", || TcpStream::connect(("127.0.0.1", port)).is_ok());

    let url = format!("postgres://vivarium@127.0.0.1:{port}/pooled");
    let service = Service::start_in(home_with(""), vec![("DATABASE_URL", url)], 1);
    let client = service.client("soc", "analyst");
    let submission = client.submit("a.txt", "See http://pooled.test/", &[STATIC]);
    assert_eq!(client.finished(&submission)["verdict"], "clean");
    assert_eq!(client.search("domain:pooled.test"), ids(&[&submission]));
}
