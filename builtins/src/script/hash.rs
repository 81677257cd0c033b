//! The hash algorithms that commands name.

use std::io::{self, Read};

use model::Value;
use sha2::digest::DynDigest;

#[derive(Clone, Copy)]
pub struct Algorithm {
    pub name: &'static str,
    start: fn() -> Box<dyn DynDigest>,
}

const fn algorithm<D: DynDigest + Default + 'static>(name: &'static str) -> Algorithm {
    Algorithm { name, start: || Box::<D>::default() }
}

impl Algorithm {
    pub const MD5: Algorithm = algorithm::<md5::Md5>("MD5");
    pub const SHA1: Algorithm = algorithm::<sha1::Sha1>("SHA1");
    pub const SHA256: Algorithm = algorithm::<sha2::Sha256>("SHA256");

    const ALL: [Algorithm; 10] = [
        Algorithm::MD5,
        Algorithm::SHA1,
        algorithm::<sha2::Sha224>("SHA224"),
        Algorithm::SHA256,
        algorithm::<sha2::Sha384>("SHA384"),
        algorithm::<sha2::Sha512>("SHA512"),
        algorithm::<sha3::Sha3_224>("SHA3_224"),
        algorithm::<sha3::Sha3_256>("SHA3_256"),
        algorithm::<sha3::Sha3_384>("SHA3_384"),
        algorithm::<sha3::Sha3_512>("SHA3_512"),
    ];

    pub fn parse(name: &[u8]) -> Option<Algorithm> {
        Algorithm::ALL.into_iter().find(|algorithm| algorithm.name.as_bytes() == name)
    }

    pub fn digest(self, bytes: &[u8]) -> Box<[u8]> {
        let mut state = (self.start)();
        state.update(bytes);
        state.finalize()
    }

    /// The hash of a stream, in hexadecimal.
    pub fn of_stream(self, mut stream: impl Read) -> io::Result<Value> {
        let mut state = (self.start)();
        let mut buffer = vec![0; 1 << 16];
        loop {
            match stream.read(&mut buffer)? {
                0 => return Ok(hex(&state.finalize())),
                length => state.update(&buffer[..length]),
            }
        }
    }
}

/// Two lower-case digits for each byte.
pub fn hex(bytes: &[u8]) -> Value {
    let digit = |nibble: u8| b"0123456789abcdef"[usize::from(nibble)];
    bytes.iter().map(|byte| [digit(byte >> 4), digit(byte & 15)]).collect::<Vec<_>>().into_flattened().into()
}
