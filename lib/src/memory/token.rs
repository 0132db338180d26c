//! The server's token, from the environment or from a file that only its owner can read.

use std::io;
use std::path::PathBuf;

use super::address::Address;
use super::fault::Fault;
use super::plugins::Variables;
use crate::files;
use crate::text::without_bom;
use crate::world::World;

pub const VARIABLE: &str = "TENTER_MEMORY_TOKEN";
pub const SIZE_LIMIT: u64 = 16 << 10;
/// A shorter token may well be a word of an innocent prompt.
const SHORTEST_TO_LOOK_FOR: usize = 6;

/// The value of the `Authorization` header. It has no `Debug`, so that nothing prints it.
pub struct Token(String);

impl Token {
    /// Takes the bare token, or the whole header value.
    pub fn parse(text: &str) -> Result<Self, Fault> {
        let text = without_bom(text).trim();
        if text.is_empty() || !text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
            let rule = "the memory server's token must be one line of printable ASCII";
            return Err(Fault::Misconfigured(rule.into()));
        }
        let scheme = if text.contains(' ') { "" } else { "Bearer " };
        Ok(Self([scheme, text].concat()))
    }

    pub(super) fn find(
        world: &World,
        variables: &Variables,
        server: &Address,
    ) -> Result<Option<Self>, Fault> {
        let given = world.env.var(VARIABLE).or_else(|| variables.token());
        let text = if given.is_some() {
            given
        } else {
            saved(world, server)?
        };
        text.as_deref().map(Self::parse).transpose()
    }

    pub fn header(&self) -> &str {
        &self.0
    }

    pub(crate) fn is_in(&self, text: &str) -> bool {
        let bare = self.0.rsplit(' ').next().unwrap_or_default();
        bare.len() >= SHORTEST_TO_LOOK_FOR && text.contains(bare)
    }
}

/// One file per server, so that no token goes to a server that it was not saved for.
pub fn file(world: &World, server: &Address) -> io::Result<PathBuf> {
    let name = format!("{}_{}", server.bare_host().replace(':', "-"), server.port);
    Ok(world.tenter_home()?.join("tokens").join(name))
}

fn saved(world: &World, server: &Address) -> Result<Option<String>, Fault> {
    let path = file(world, server)?;
    let wrong = |why: String| Fault::Misconfigured(format!("{}: {why}", path.display()));
    let text = files::read_text(&path, SIZE_LIMIT).map_err(|error| wrong(error.to_string()))?;
    #[cfg(unix)]
    if text.is_some() && std::os::unix::fs::MetadataExt::mode(&path.metadata()?) & 0o077 != 0 {
        return Err(wrong(
            "others have access to this file; `chmod 600` it".into(),
        ));
    }
    Ok(text)
}
