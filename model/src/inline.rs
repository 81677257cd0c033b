//! Short text that lives inside a value, in three machine words.

/// The last byte is the length.
#[derive(Clone, Copy)]
#[repr(align(8))]
pub struct Inline([[u8; 8]; 3]);

impl Inline {
    pub const CAPACITY: usize = 23;

    // The words are put together in registers. Written byte by byte, the next move of the value would stall.
    #[inline]
    pub fn new(text: &[u8]) -> Option<Inline> {
        let length = text.len();
        let word = |at: usize| text[at..].first_chunk().map_or(0, |bytes| u64::from_le_bytes(*bytes));
        let half = |at: usize| text[at..].first_chunk().map_or(0, |bytes| u64::from(u32::from_le_bytes(*bytes)));
        let byte = |at: usize| u64::from(text[at]) << (8 * at);
        let [first, second, third] = match length {
            0 => [0; 3],
            1..=3 => [byte(0) | byte(length / 2) | byte(length - 1), 0, 0],
            4..=8 => [half(0) | half(length - 4) << (8 * (length - 4)), 0, 0],
            9..=16 => [word(0), word(length - 8) >> (8 * (16 - length)), 0],
            17..=Inline::CAPACITY => [word(0), word(8), word(length - 8) >> (8 * (24 - length))],
            _ => return None,
        };
        Some(Inline([first.to_le_bytes(), second.to_le_bytes(), (third | (length as u64) << 56).to_le_bytes()]))
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        let bytes = self.0.as_flattened();
        &bytes[..usize::from(bytes[Inline::CAPACITY]).min(Inline::CAPACITY)]
    }

    #[inline]
    pub fn padded(&self) -> &[u8] {
        self.0.as_flattened()
    }

    /// Appends the text if it fits.
    #[inline]
    pub fn push(&mut self, text: &[u8]) -> bool {
        let (start, bytes) = (self.bytes().len(), self.0.as_flattened_mut());
        let Some(room) = bytes[..Inline::CAPACITY].get_mut(start..start + text.len()) else { return false };
        room.copy_from_slice(text);
        bytes[Inline::CAPACITY] += text.len() as u8;
        true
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
