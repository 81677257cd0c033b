//! Writes the `.Z` format of `compress`.

use std::io::{self, Write};

/// The magic number, and that codes have up to 16 bits and 256 is reserved.
const HEADER: [u8; 3] = [0x1f, 0x9d, 0x90];
const FIRST_CODE: u32 = 257;
const CODES: u32 = 1 << 16;
const CLEAR: u32 = 256;

pub struct Encoder<'a> {
    sink: &'a mut dyn Write,
    /// The code of each string, by the code of its start and its last byte.
    table: std::collections::HashMap<(u32, u8), u32>,
    /// The code of the bytes that have been read and not written.
    current: Option<u32>,
    width: u32,
    /// How many codes have been written since the start or the last clearing.
    written: u32,
    bits: u64,
    bit_count: u32,
    out: Vec<u8>,
}

impl<'a> Encoder<'a> {
    pub fn new(sink: &'a mut dyn Write) -> Self {
        Encoder {
            sink,
            table: Default::default(),
            current: None,
            width: 9,
            written: 0,
            bits: 0,
            bit_count: 0,
            out: HEADER.to_vec(),
        }
    }

    fn emit(&mut self, code: u32) {
        self.bits |= u64::from(code) << self.bit_count;
        (self.bit_count, self.written) = (self.bit_count + self.width, self.written + 1);
        while self.bit_count >= 8 {
            self.out.push(self.bits as u8);
            (self.bits, self.bit_count) = (self.bits >> 8, self.bit_count - 8);
        }
    }

    fn learn(&mut self, string: (u32, u8)) {
        let code = FIRST_CODE + self.table.len() as u32;
        if code < CODES {
            self.width += u32::from(code == 1 << self.width);
            self.table.insert(string, code);
            return;
        }
        // A full table starts again. Readers take codes in groups of eight, so the last group is filled.
        self.emit(CLEAR);
        while !self.written.is_multiple_of(8) {
            self.emit(0);
        }
        self.table.clear();
        (self.width, self.written) = (9, 0);
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.current.into_iter().for_each(|code| self.emit(code));
        self.out.extend((self.bit_count > 0).then_some(self.bits as u8));
        self.sink.write_all(&self.out)
    }
}

impl Write for Encoder<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        for &byte in bytes {
            let longer = self.current.and_then(|start| self.table.get(&(start, byte)).copied());
            if let (Some(start), None) = (self.current, longer) {
                self.emit(start);
                self.learn((start, byte));
            }
            self.current = longer.or(Some(byte.into()));
        }
        self.sink.write_all(&self.out)?;
        self.out.clear();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink.flush()
    }
}
