//! What a name says about its value: `DB_PASSWORD`, `clientSecret`, `--api-key`.

use std::ops::Range;

use super::{before, in_list};

/// Weakest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Secrecy {
    /// `key`, `session`: a secret only if the value looks random.
    Possible,
    /// Issued by a service, and so not a plain word.
    Token,
    /// Chosen by a person, and so possibly anything.
    Password,
}

/// Name endings that describe a secret without being one: `TOKEN_FILE`, `password_length`.
const DESCRIBING_ENDINGS: &str = "file files path dir url uri name names id ids type kind length len count limit size \
    max min env var ttl expiry expires expiration timeout lifetime policy stdin field header endpoint prefix \
    usage budget required enabled disabled method mode provider sock format algorithm alg version arn ref \
    command cmd prompt input label error reset changed helper store rounds alias user username host port \
    domain scope scopes authentication encryption manager service test spec rate region source strategy \
    ts tsx js go rs py md json yaml yml txt pem sh";

/// Before `key`, these make it a secret.
const SECRET_KEYS: &str = "api access secret private priv signing sign encryption encrypt enc master license \
    licence app application account auth client subscription deploy admin service role shared session \
    consumer server write ingest routing integration storage aes hmac jwt unseal recovery activation \
    product functions stream security preshared merchant mch pay";

/// Before `key`, these make it no secret.
const PLAIN_KEYS: &str = "public pub publishable sort cache primary foreign partition range hash idempotency \
    object group project issue row unique meta hot host site";

/// Whether a variable of this name holds a secret, whatever its value looks like.
pub fn is_secret_name(name: &str) -> bool {
    secrecy(name, "") >= Some(Secrecy::Token)
}

/// The secrecy of a word in a text. The word before it may be part of the name, as in `API key`.
pub fn secrecy_in(text: &str, word: Range<usize>) -> Option<Secrecy> {
    let name = &text[word.clone()];
    if !name.eq_ignore_ascii_case("key") {
        return secrecy(name, "");
    }
    let lead = before(text, word.start, 16).strip_suffix(' ');
    let qualifier = lead.and_then(|lead| lead.rsplit(|c: char| !c.is_ascii_alphabetic()).next());
    secrecy(name, qualifier.unwrap_or_default())
}

pub fn secrecy(name: &str, qualifier: &str) -> Option<Secrecy> {
    if name.len() > 96 {
        return None;
    }
    let is_variable = !name.bytes().any(|byte| byte.is_ascii_lowercase());
    let (mut found, mut previous) = (None, qualifier);
    for part in parts(name) {
        let mut lower = [0; 32];
        let lower = lower.get_mut(..part.len()).map_or(&[][..], |lower| {
            lower.copy_from_slice(part.as_bytes());
            lower.make_ascii_lowercase();
            lower
        });
        found = match (of_part(lower, previous, is_variable), found) {
            (Some(own), _) => found.max(Some(own)),
            (None, None) => None,
            (None, Some(_)) if lower == b"id" && previous.eq_ignore_ascii_case("secret") => found,
            (None, Some(_)) if in_list(DESCRIBING_ENDINGS, part) => None,
            // `SECRET_KEY_BASE` names a secret; `tokenParser` most likely does not.
            (None, Some(_))
                if is_variable || in_list("value string data text plain hash", part) =>
            {
                found
            }
            (None, Some(_)) => Some(Secrecy::Possible),
        };
        previous = part;
    }
    found
}

/// Whether a text ends in a label such as `cache key: `, whose value is no secret.
pub fn ends_in_plain_key(text: &str) -> bool {
    let label = text.trim_end_matches([' ', ':', '=']).strip_suffix(" key");
    let kind = label.and_then(|label| label.rsplit(' ').next());
    kind.is_some_and(|kind| in_list(PLAIN_KEYS, kind))
}

fn of_part(part: &[u8], previous: &str, is_variable: bool) -> Option<Secrecy> {
    let ends_with = |endings: &[&str]| endings.iter().any(|end| part.ends_with(end.as_bytes()));
    Some(match part {
        b"key" | b"keys" if in_list(PLAIN_KEYS, previous) => return None,
        b"key" | b"keys" if in_list(SECRET_KEYS, previous) => Secrecy::Token,
        b"key" if is_variable && !previous.is_empty() => Secrecy::Token,
        b"token" if in_list("page next continuation max", previous) => return None,
        b"code"
            if in_list(
                "auth access recovery backup verification security otp",
                previous,
            ) =>
        {
            Secrecy::Token
        }
        b"pw" | b"psk" | b"pword" | b"passwort" | b"passcode" | b"pswd" | b"psw" | b"mima"
        | b"mnemonic" | b"masterauth" | b"rootpw" | b"bindpw" | b"passwords" => Secrecy::Password,
        b"auth" | b"authorization" | b"cookie" | b"credential" | b"credentials" | b"creds"
        | b"pat" | b"pin" | b"otp" | b"totp" | b"jwt" | b"bearer" | b"pepper" | b"sessionid"
        | b"sessid" | b"phpsessid" | b"jsessionid" | b"sas" => Secrecy::Token,
        b"key" | b"keys" | b"sig" | b"signature" | b"salt" | b"seed" | b"session" | b"sid"
        | b"sk" | b"ak" | b"secrets" | b"tokens" | b"dsn" | b"license" | b"hmac" | b"community" => {
            Secrecy::Possible
        }
        b"bypass" | b"compass" | b"surpass" | b"subpass" | b"multipass" | b"askpass"
        | b"oldpwd" | b"sshpass" | b"getpass" | b"htpasswd" | b"chpasswd" | b"monkey"
        | b"hotkey" | b"pubkey"
            if !(is_variable && part == b"sshpass") =>
        {
            return None;
        }
        [.., b'd' | b's' | b'e']
            if ends_with(&["password", "passwd", "passphrase", "pwd", "pass"]) =>
        {
            Secrecy::Password
        }
        [.., b't' | b'n'] if ends_with(&["secret", "token"]) => Secrecy::Token,
        [qualifier @ .., b'k', b'e', b'y'] => {
            let is_secret = |text| in_list(SECRET_KEYS, text) || text.ends_with("api");
            if str::from_utf8(qualifier).is_ok_and(is_secret) {
                Secrecy::Token
            } else {
                Secrecy::Possible
            }
        }
        _ => return None,
    })
}

/// The runs of letters in `db.clientSecret_2` or `APIKey`.
fn parts(name: &str) -> impl Iterator<Item = &str> {
    let (bytes, mut at) = (name.as_bytes(), 0);
    std::iter::from_fn(move || {
        let start = super::past(name, at, |byte| !byte.is_ascii_alphabetic());
        let capitals = super::past(name, start, |byte| byte.is_ascii_uppercase());
        at = match (
            capitals - start,
            bytes.get(capitals).is_some_and(u8::is_ascii_lowercase),
        ) {
            (0 | 1, _) => super::past(name, capitals, |byte| byte.is_ascii_lowercase()),
            (_, true) => capitals - 1,
            (_, false) => capitals,
        };
        (start < at).then(|| &name[start..at])
    })
}
