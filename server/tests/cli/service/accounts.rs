//! Logins, sessions and forms, with a raw HTTP client.

use std::fs;

use reqwest::Method;
use reqwest::blocking::Response;

use super::rig::*;

const PASSWORD: &str = "correct-horse";

struct Visitor {
    client: Client,
    cookie: String,
    token: String,
}

impl Visitor {
    fn new(service: &Service) -> Self {
        let mut visitor =
            Self { client: Client::new(&service.url, "none"), cookie: String::new(), token: String::new() };
        visitor.read_token("/login");
        visitor
    }

    fn send(&mut self, method: Method, path: &str, headers: &[(&str, &str)], body: String) -> Response {
        let request = self
            .client
            .request(method, path)
            .header("cookie", &self.cookie)
            .header("content-type", "application/x-www-form-urlencoded");
        let response = headers
            .iter()
            .fold(request, |request, (name, value)| request.header(*name, *value))
            .body(body)
            .send()
            .unwrap();
        if let Some(cookie) = response.headers().get("set-cookie") {
            self.cookie = cookie.to_str().unwrap().split(';').next().unwrap().into();
        }
        response
    }

    fn status(&mut self, path: &str) -> u16 {
        self.send(Method::GET, path, &[], String::new()).status().as_u16()
    }

    fn read_token(&mut self, path: &str) {
        let page = self.send(Method::GET, path, &[], String::new()).text().unwrap();
        self.token = page.split("name=\"csrf\" value=\"").nth(1).unwrap()[..64].into();
    }

    fn post(&mut self, path: &str, fields: &str) -> Response {
        self.send(Method::POST, path, &[], format!("csrf={}&{fields}", self.token))
    }

    fn log_in(service: &Service, name: &str, password: &str) -> Self {
        let mut visitor = Self::new(service);
        let before = visitor.cookie.clone();
        let response = visitor.post("/login", &format!("name={name}&password={password}&next=//elsewhere.example"));
        assert!(response.headers()["location"] == "/" && visitor.cookie != before);
        visitor.read_token("/");
        visitor
    }
}

fn user(service: &Service, arguments: &[&str]) -> String {
    succeed(service.command(&["user"]).args(arguments)).trim().into()
}

#[test]
fn only_the_printed_link_makes_the_first_administrator_and_only_once() {
    let service = Service::start("[service]\npublic_url = 'https://sandbox.example'", 0);
    let printed = fs::read_to_string(service.home.path().join("log.out")).unwrap();
    let link = printed.split_whitespace().find_map(|word| word.strip_prefix("https://sandbox.example")).unwrap();
    let (mut stranger, mut owner) = (Visitor::new(&service), Visitor::new(&service));
    let fields = format!("name=root&password={PASSWORD}");
    assert_eq!(
        [stranger.post("/setup/guess", &fields).status(), owner.post(link, "name=root&password=short").status()],
        [404, 400]
    );
    let created = owner.post(link, &fields);
    assert!(created.headers()["set-cookie"].to_str().unwrap().ends_with("HttpOnly; SameSite=Lax; Secure"));
    assert_eq!(
        (owner.status("/admin"), stranger.post(link, "name=late&password=long-enough").status().as_u16()),
        (200, 404)
    );
    assert!(service.sql("SELECT secret FROM actors WHERE kind = 'user'").starts_with("$argon2id$"));
    assert!(!service.log().contains(&link[7..]) && !service.log().contains(PASSWORD));
}

#[test]
fn sessions_end_forms_need_their_token_and_roles_hold() {
    let service = Service::start("", 0);
    let [analyst, clerk] =
        [("soc", "analyst"), ("clerk", "submit")].map(|(name, role)| user(&service, &["create", name, "--role", role]));
    let path = format!("/{}", at(&service.client("gateway", "submit").submit("a.txt", "a", &[]), ""));
    let (mut soc, mut limited) =
        (Visitor::log_in(&service, "soc", &analyst), Visitor::log_in(&service, "clerk", &clerk));
    for (page, expected) in [
        (&*path, [303, 404, 200]),
        (&format!("{path}/sample.zip"), [303, 404, 200]),
        ("/overview", [303, 403, 200]),
        ("/admin", [303, 403, 403]),
    ] {
        assert_eq!([Visitor::new(&service).status(page), limited.status(page), soc.status(page)], expected, "{page}");
    }
    assert_eq!(
        ["/admin/users", "/admin/tokens"]
            .map(|form| soc.post(form, "action=create&name=x&role=admin&password=long-enough").status()),
        [403; 2]
    );
    assert_eq!(soc.status("/api/v1/analyses"), 401);

    let (tags, own) = (format!("{path}/tags"), format!("csrf={}&text=a", soc.token));
    assert_eq!(soc.send(Method::POST, &tags, &[], "text=a".into()).status(), 403);
    assert_eq!(soc.send(Method::POST, &tags, &[], format!("csrf={}&text=a", limited.token)).status(), 403);
    assert_eq!(soc.send(Method::POST, &tags, &[("sec-fetch-site", "cross-site")], own.clone()).status(), 403);
    assert_eq!(
        (service.sql("SELECT count(*) FROM tags"), soc.send(Method::POST, &tags, &[], own).status().as_u16()),
        ("0".into(), 303)
    );

    let renewed = user(&service, &["password", "soc"]);
    user(&service, &["remove", "clerk"]);
    assert_eq!([soc.status("/"), limited.status("/")], [303; 2]);
    let [mut leaving, mut staying] = [(); 2].map(|()| Visitor::log_in(&service, "soc", &renewed));
    leaving.post("/logout", "");
    assert_eq!([leaving.status("/"), staying.status("/")], [303, 200]);
    service.sql("UPDATE sessions SET expires = expires - interval '12 hours'");
    assert_eq!(staying.status("/"), 303);
}

#[test]
fn every_tab_opens_or_says_why_not_in_every_state() {
    let mut service = Service::start("", 1);
    let (password, client) = (user(&service, &["create", "soc"]), service.client("gateway", "submit"));
    let capture = fs::read(in_checkout("analyzers/tests/format-1/runs/1/network.pcapng")).unwrap();
    let mut all = vec![client.submit("a.pcapng", capture, &[WAIT]), client.submit("empty", "", &[WAIT])];
    all.extend(
        ["all", "report", "verdict"].map(|keep| client.submit(keep, "#!/bin/sh\n", &[WAIT, STATIC, ("keep", keep)])),
    );
    service.server.stop();
    service.start_again(0);
    all.extend(["queued", "cancelled", "given up"].map(|name| client.submit(name, name, &[])));
    client.send(Method::POST, &at(&all[6], "/cancel"));
    service.sql("UPDATE analyses SET status = 'running', failures = 2, lease = now(), started = now() WHERE id = 8");
    service.sql("UPDATE submissions SET status = 'running' WHERE analysis = 8");
    client.finished(&all[7]);

    let mut soc = Visitor::log_in(&service, "soc", &password);
    let tabs = [
        "",
        "/network",
        "/processes",
        "/files",
        "/indicators",
        "/report.html",
        "/ticket",
        "/compare?with=1",
        "/events",
        "/again",
    ];
    for (summary, report, evidence, again) in
        all.iter().zip([200, 200, 200, 200, 410, 409, 409, 200]).map(|(summary, report)| {
            let is_trimmed = summary["kept"] != "evidence";
            (summary, report, if is_trimmed { 410 } else { report }, if is_trimmed { 410 } else { 200 })
        })
    {
        let expected = [&[200][..], &[report; 7], &[evidence, again]].concat();
        assert_eq!(tabs.map(|tab| soc.status(&format!("/{}", at(summary, tab))))[..], expected, "{summary}");
    }
    assert_eq!(["/", "/search", "/overview", "/batches"].map(|page| soc.status(page)), [200; 4]);
}

#[test]
fn guessing_is_throttled_for_each_address_that_a_trusted_proxy_names() {
    let service = Service::start("[service]\ntrusted_proxies = ['127.0.0.1']", 0);
    let (password, mut visitor) = (user(&service, &["create", "soc"]), Visitor::new(&service));
    let mut attempt = |from: &str, password: &str| {
        let form = format!("csrf={}&name=soc&password={password}", visitor.token);
        visitor.send(Method::POST, "/login", &[("x-forwarded-for", from)], form).status().as_u16()
    };
    let guesses: Vec<_> = (0..6).map(|forged| attempt(&format!("198.51.100.{forged}, 203.0.113.1"), "wrong")).collect();
    assert_eq!(guesses, [403, 403, 403, 403, 403, 429]);
    assert_eq!([attempt("203.0.113.1", &password), attempt("203.0.113.2", &password)], [429, 303]);
}
