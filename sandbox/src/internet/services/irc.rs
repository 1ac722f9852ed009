//! The simulated IRC server. It welcomes a bot and lets it join any channel, which is always empty.

use super::{Exchange, Next, Service};

const SERVER: &str = "irc.example";
/// The nick is repeated in every answer, so a long one would multiply what a client sends.
const MAX_NICK_CHARACTERS: usize = 32;

#[derive(Default)]
pub struct Irc {
    nick: Option<String>,
    has_user: bool,
    is_welcomed: bool,
}

impl Service for Irc {
    fn advance(&mut self, exchange: &mut Exchange) -> Next {
        while let Some((verb, rest)) = exchange.command() {
            let first = rest.split(' ').next().unwrap_or_default().trim_start_matches(':');
            let nick = self.nick.as_deref().unwrap_or("*");
            match verb.as_str() {
                "NICK" => self.nick = Some(first.chars().take(MAX_NICK_CHARACTERS).collect()),
                "USER" => self.has_user = true,
                "CAP" if first == "LS" => exchange.reply(&format!(":{SERVER} CAP * LS :")),
                "PING" => exchange.reply(&format!(":{SERVER} PONG {SERVER} :{first}")),
                "JOIN" => {
                    exchange.reply(&format!(":{nick}!{nick}@host JOIN :{first}"));
                    exchange.reply(&format!(":{SERVER} 353 {nick} = {first} :{nick}"));
                    exchange.reply(&format!(":{SERVER} 366 {nick} {first} :End of /NAMES list"));
                }
                "QUIT" => return Next::Close,
                _ => {}
            }
            if let (Some(nick), true, false) = (&self.nick, self.has_user, self.is_welcomed) {
                self.is_welcomed = true;
                // Bots wait for one or another of these before they join.
                for (code, text) in [(1, "Welcome"), (4, SERVER), (5, "are supported"), (376, "End of /MOTD command")] {
                    exchange.reply(&format!(":{SERVER} {code:03} {nick} :{text}"));
                }
            }
        }
        Next::Continue
    }

    /// The server never sends the bot a command, so an idle bot has nothing to wait for.
    fn is_expecting(&self) -> bool {
        false
    }
}
