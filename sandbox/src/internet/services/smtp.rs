//! The simulated SMTP server. It accepts every login and every message, and delivers nothing.

use super::{Exchange, Next, Service};

#[derive(Default)]
pub struct Smtp {
    is_in_message: bool,
    /// The replies that remain in the current login, in reverse order.
    login: Vec<&'static str>,
}

const LOGGED_IN: &str = "235 2.7.0 Authentication successful";
/// "Username:" and "Password:" in base64.
const ASK_NAME: &str = "334 VXNlcm5hbWU6";
const ASK_PASSWORD: &str = "334 UGFzc3dvcmQ6";

impl Service for Smtp {
    fn advance(&mut self, exchange: &mut Exchange) -> Next {
        while let Some((verb, rest)) = exchange.command() {
            if self.is_in_message {
                self.is_in_message = verb != "." || !rest.is_empty();
                if !self.is_in_message {
                    exchange.reply("250 2.0.0 Ok: queued");
                }
                continue;
            }
            if verb == "AUTH" && self.login.is_empty() {
                self.login = match rest.to_uppercase().split_whitespace().collect::<Vec<_>>()[..] {
                    ["LOGIN"] => vec![LOGGED_IN, ASK_PASSWORD, ASK_NAME],
                    ["LOGIN", _] => vec![LOGGED_IN, ASK_PASSWORD],
                    [_] => vec![LOGGED_IN, "334 "],
                    _ => vec![LOGGED_IN],
                };
            }
            if let Some(prompt) = self.login.pop() {
                exchange.reply(prompt);
                continue;
            }
            match verb.as_str() {
                "EHLO" | "LHLO" => {
                    let tls = if exchange.place.is_encrypted { "" } else { "250-STARTTLS\r\n" };
                    exchange
                        .reply(&format!("250-{}\r\n{tls}250-AUTH PLAIN LOGIN\r\n250 8BITMIME", exchange.place.host));
                }
                "STARTTLS" => {
                    exchange.reply("220 2.0.0 Ready to start TLS");
                    return Next::StartTls;
                }
                "DATA" => {
                    self.is_in_message = true;
                    exchange.reply("354 End data with <CR><LF>.<CR><LF>");
                }
                "QUIT" => {
                    exchange.reply("221 2.0.0 Bye");
                    return Next::Close;
                }
                _ => exchange.reply("250 2.0.0 Ok"),
            }
        }
        Next::Continue
    }
}
