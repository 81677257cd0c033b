//! Short text that lives inside a value, in three machine words.

/// The length is the last byte, and the numbers that it never takes tell the other kinds of value apart.
#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct Inline {
    bytes: [u8; Inline::CAPACITY],
    length: Length,
}

#[derive(Clone, Copy)]
#[repr(u8)]
#[rustfmt::skip]
#[expect(dead_code, reason = "made from numbers, in `Inline::from_words`")]
enum Length { L0, L1, L2, L3, L4, L5, L6, L7, L8, L9, L10, L11, L12, L13, L14, L15, L16, L17, L18, L19, L20, L21, L22, L23 }

impl Inline {
    pub const CAPACITY: usize = 23;

    // The words are put together in registers. Written byte by byte, the next move of the value would stall.
    #[inline]
    pub fn new(text: &[u8]) -> Option<Inline> {
        let length = text.len();
        let word = |at: usize| text[at..].first_chunk().map_or(0, |bytes| u64::from_le_bytes(*bytes));
        let half = |at: usize| text[at..].first_chunk().map_or(0, |bytes| u64::from(u32::from_le_bytes(*bytes)));
        let byte = |at: usize| u64::from(text[at]) << (8 * at);
        let words = match length {
            0 => [0; 3],
            1..=3 => [byte(0) | byte(length / 2) | byte(length - 1), 0, 0],
            4..=8 => [half(0) | half(length - 4) << (8 * (length - 4)), 0, 0],
            9..=16 => [word(0), word(length - 8) >> (8 * (16 - length)), 0],
            17..=Inline::CAPACITY => [word(0), word(8), word(length - 8) >> (8 * (24 - length))],
            _ => return None,
        };
        Some(Inline::from_words(words, length))
    }

    #[inline]
    fn from_words([first, second, third]: [u64; 3], length: usize) -> Inline {
        let last = third & (u64::MAX >> 8) | (length.min(Inline::CAPACITY) as u64) << 56;
        // SAFETY: both are 24 bytes without padding, and the last byte is at most 23, which is a `Length`.
        unsafe { std::mem::transmute([first, second, last].map(u64::to_le)) }
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..self.length as usize]
    }

    /// Appends the text if it fits.
    pub fn push(&mut self, text: &[u8]) -> bool {
        let (mut bytes, start) = (self.bytes, self.length as usize);
        let joined = bytes.get_mut(start..start + text.len()).map(|room| room.copy_from_slice(text));
        joined.and_then(|()| Inline::new(&bytes[..start + text.len()])).map(|joined| *self = joined).is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_length_that_fits_keeps_its_bytes() {
        let text: Vec<u8> = (200..=230).collect();
        for length in 0..text.len() {
            let kept = Inline::new(&text[..length]).map(|short| short.bytes().to_vec());
            assert_eq!(kept.as_deref(), text.get(..length).filter(|_| length <= Inline::CAPACITY));
        }
    }
}
