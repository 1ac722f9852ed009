//! Persistence that a sample installs is triggered, and attributed to the sample.

use crate::harness::*;

#[test]
fn jobs_timers_and_login_scripts_fire() {
    let script = r#"
        echo "$(date -d '+3 hours' '+%M %H') * * * curl -s http://cron.test/" | crontab -
        systemd-run --user --on-active=2h curl -s http://timer.test/
        echo 'curl -s http://terminal.test/' >> ~/.bashrc
        echo 'curl -s http://login.test/' >> ~/.profile
        mkdir -p ~/.config/autostart
        printf '[Desktop Entry]\nExec=curl -s http://desktop.test/\n' > ~/.config/autostart/a.desktop"#;
    let analysis = analyze("a.sh", script, &["--max-seconds", "240"]);
    analysis.output();
    analysis.assert_fetched(&[
        "http://cron.test/",
        "http://timer.test/",
        "http://terminal.test/",
        "http://login.test/",
        "http://desktop.test/",
    ]);
}

#[test]
fn after_a_reboot_only_the_samples_own_jobs_are_recorded() {
    let script = r#"
        printf '[Service]\nExecStart=/usr/bin/curl -s http://service.test/\n[Install]\nWantedBy=multi-user.target\n' > /etc/systemd/system/a.service
        systemctl enable a
        echo '@reboot root curl -s http://$(hostname).test/' > /etc/cron.d/a"#;
    let analysis = analyze("a.sh", script, &["--as", "root", "--max-seconds", "240"]);
    analysis.output();
    analysis.assert_fetched(&[
        "http://service.test/",
        &format!("http://{}.test/", analysis.run()["host_name"].as_str().unwrap().to_lowercase()),
    ]);
    let expected = ["bash", "dash", "systemctl", "curl", "hostname"].map(|name| format!("/usr/bin/{name}"));
    let images = each(&analysis.run()["processes"], "image");
    assert!(images.iter().all(|image| expected.iter().any(|it| it == image)), "{images:?}");
}

#[test]
fn a_reboot_is_held_until_the_evidence_is_safe_and_has_a_limit() {
    let home = home_with("[limits]\nboots = 0");
    let analysis = analyze_in(home.path(), "a.sh", "echo x > /tmp/before; reboot -ff", &["--as", "root"]);
    analysis.assert_gap("limit_exceeded", "boots = 0");
    find(&analysis.run()["dropped"], "path", "/tmp/before");
}
