//! Which parameter names, and which values, are those of secrets.

/// A name that holds one of these anywhere is a secret's.
const STEMS: &[&str] = &[
    "accesskey",
    "accountkey",
    "apikey",
    "appkey",
    "assertion",
    "authcode",
    "authkey",
    "authorization",
    "contrasena",
    "credential",
    "csrf",
    "kennwort",
    "licensekey",
    "losenord",
    "motdepasse",
    "oscsid",
    "passcode",
    "passkey",
    "passphrase",
    "passwd",
    "password",
    "passwort",
    "privatekey",
    "pswd",
    "pwd",
    "samlresponse",
    "secret",
    "sessid",
    "session",
    "sesskey",
    "signature",
    "token",
    "wachtwoord",
    "xsrf",
];

/// These are secrets' names only as whole words: `compass`, `author` and `design` are harmless.
const WORDS: &[&str] = &[
    "auth", "bearer", "cfid", "cookie", "fedauth", "hmac", "jwt", "key", "newpass", "oauth",
    "oldpass", "otp", "pass", "pin", "psw", "pw", "sas", "senha", "sess", "sid", "sig", "tempauth",
    "upass", "userpass", "userpw", "zenid",
];

/// These name a secret only if the value looks random: `code=US` is a country.
const VAGUE_WORDS: &[&str] = &["code", "hash", "nonce", "s", "sign", "ticket"];

/// Innocent words that hold a stem.
const LOOKALIKES: &[&str] = &["secretar", "tokeniz", "tokenis"];

/// How the tokens of well-known services start. `eyJ` starts a JSON Web Token.
const TOKEN_STARTS: &[&str] = &[
    "AIza",
    "AKIA",
    "ASIA",
    "eyJ",
    "gho_",
    "ghp_",
    "ghs_",
    "ghu_",
    "github_pat_",
    "glpat-",
    "rk_live_",
    "sk_live_",
    "xoxb-",
    "xoxp-",
    "ya29.",
];

/// The fewest letters and digits in a row that count as random.
pub(super) const RANDOM_LEN: usize = 16;

/// What a name says about its value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Secrecy {
    Open,
    /// It is a secret if it looks random.
    Vague,
    Secret,
}

/// Judges a name in any spelling, such as `X-Amz-Signature`, `user[password]` or `apiKey2`.
pub(super) fn secrecy(name: &[u8]) -> Secrecy {
    let letters: String = name
        .iter()
        .filter(|byte| byte.is_ascii_alphabetic())
        .map(|byte| char::from(byte.to_ascii_lowercase()))
        .collect();
    let holds = |parts: &[&str]| parts.iter().any(|part| letters.contains(part));
    let has_word = |list: &[&str]| {
        words(name).any(|word| list.iter().any(|known| word.eq_ignore_ascii_case(known.as_bytes())))
    };
    if has_word(WORDS) || (holds(STEMS) && !holds(LOOKALIKES)) {
        Secrecy::Secret
    } else if has_word(VAGUE_WORDS) {
        Secrecy::Vague
    } else {
        Secrecy::Open
    }
}

/// The runs of letters, split also where a capital follows a small letter.
fn words(name: &[u8]) -> impl Iterator<Item = &[u8]> {
    name.split(|byte| !byte.is_ascii_alphabetic())
        .flat_map(|run| run.chunk_by(|a, b| !(a.is_ascii_lowercase() && b.is_ascii_uppercase())))
}

#[inline]
pub(crate) fn is_token_byte(byte: u8) -> bool {
    // As a table, since a chain of comparisons is mispredicted on every other byte of a name.
    const ARE_IN_TOKEN: [bool; 256] = {
        let mut table = [false; 256];
        let mut byte = 0;
        while byte < 0x80 {
            table[byte as usize] =
                matches!(byte, b'_' | b'-' | b'.') || u8::is_ascii_alphanumeric(&byte);
            byte += 1;
        }
        table
    };
    ARE_IN_TOKEN[usize::from(byte)]
}

/// Whether a value is a UUID, or has a long run of mixed letters and digits.
pub(super) fn looks_random(value: &[u8]) -> bool {
    let is_uuid = value.len() == 36 && value.iter().all(|&b| b.is_ascii_hexdigit() || b == b'-');
    let is_mixed = |run: &[u8]| {
        run.len() >= RANDOM_LEN
            && run.iter().any(u8::is_ascii_digit)
            && run.iter().any(u8::is_ascii_alphabetic)
    };
    is_uuid || value.split(|byte| !byte.is_ascii_alphanumeric()).any(is_mixed)
}

/// Whether a value is a token by its own form, whatever its name.
pub(super) fn is_known_token(value: &[u8]) -> bool {
    let has_random_rest = |start: &&str| {
        value.strip_prefix(start.as_bytes()).is_some_and(|rest| {
            rest.len() >= RANDOM_LEN
                && rest.iter().any(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
        })
    };
    TOKEN_STARTS
        .iter()
        .filter(|start| value.first() == start.as_bytes().first())
        .any(has_random_rest)
}
