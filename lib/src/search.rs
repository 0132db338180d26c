//! `memchr`, without asking an x86-64 processor what it can do: in a virtual machine that
//! question is 4% of a hook's time, and every such processor has SSE2.

#[cfg(target_arch = "x86_64")]
use memchr::arch::x86_64::sse2::memchr::{One, Two};

pub fn byte(wanted: u8, bytes: &[u8]) -> Option<usize> {
    #[cfg(target_arch = "x86_64")]
    return One::new(wanted)?.find(bytes);
    #[cfg(not(target_arch = "x86_64"))]
    memchr::memchr(wanted, bytes)
}

pub fn either(one: u8, other: u8, bytes: &[u8]) -> Option<usize> {
    #[cfg(target_arch = "x86_64")]
    return Two::new(one, other)?.find(bytes);
    #[cfg(not(target_arch = "x86_64"))]
    memchr::memchr2(one, other, bytes)
}

/// As [`byte`], in a few instructions and without a call.
#[inline]
pub fn in_block(wanted: u8, block: &[u8; 16]) -> Option<usize> {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: SSE2 is there, and the load takes 16 bytes of any alignment.
    let (marks, bits_per_byte) = unsafe {
        use std::arch::x86_64::{
            _mm_cmpeq_epi8, _mm_loadu_si128, _mm_movemask_epi8, _mm_set1_epi8,
        };
        let bytes = _mm_loadu_si128(block.as_ptr().cast());
        let same = _mm_cmpeq_epi8(bytes, _mm_set1_epi8(wanted.cast_signed()));
        (_mm_movemask_epi8(same), 1)
    };
    #[cfg(not(target_arch = "x86_64"))]
    let (marks, bits_per_byte) = {
        const ONES: u128 = u128::MAX / 255;
        let differences = u128::from_le_bytes(*block) ^ (ONES * u128::from(wanted));
        (
            differences.wrapping_sub(ONES) & !differences & (ONES << 7),
            8,
        )
    };
    (marks != 0).then_some(marks.trailing_zeros() as usize / bits_per_byte)
}

pub fn each(wanted: u8, bytes: &[u8]) -> impl Iterator<Item = usize> {
    let mut from = 0;
    std::iter::from_fn(move || {
        from += byte(wanted, &bytes[from..])? + 1;
        Some(from - 1)
    })
}

/// For a short word whose first byte is rare.
pub fn word(wanted: &str, bytes: &[u8]) -> Option<usize> {
    let wanted = wanted.as_bytes();
    each(*wanted.first()?, bytes).find(|&start| bytes[start..].starts_with(wanted))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn everything_is_found_at_any_distance() {
        for gap in 0..80 {
            let text = format!("{0}<a{0}<ab<", " ".repeat(gap));
            let bytes = text.as_bytes();
            let second = 2 * gap + 2;
            assert_eq!(
                each(b'<', bytes).collect::<Vec<_>>(),
                [gap, second, second + 3]
            );
            assert_eq!(either(b'b', b'a', bytes), Some(gap + 1));
            assert_eq!(word("<ab", bytes), Some(second));
            assert_eq!(word("<abc", bytes), None);
            if let Some(block) = bytes.first_chunk() {
                assert_eq!(in_block(b'<', block), Some(gap).filter(|&gap| gap < 16));
            }
        }
    }
}
