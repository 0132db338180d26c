//! Text that a command carries in base64.

use base64::Engine;

use super::holes::sanitized;

/// Decodes base64, as UTF-16 where PowerShell would.
pub fn from_base64(text: &str, utf16: bool) -> Option<String> {
    let packed: String = text.split(['=', ' ', '\r', '\n']).collect();
    let bytes = base64::engine::general_purpose::STANDARD_NO_PAD
        .decode(packed)
        .ok()?;
    if !utf16 {
        return Some(sanitized(&String::from_utf8_lossy(&bytes)).into_owned());
    }
    let units: Vec<u16> = bytes
        .as_chunks()
        .0
        .iter()
        .map(|&pair| u16::from_le_bytes(pair))
        .collect();
    Some(sanitized(&String::from_utf16_lossy(&units)).into_owned())
}
