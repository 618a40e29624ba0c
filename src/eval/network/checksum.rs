/// A 64-bit checksum of a file's contents: a polynomial in its bytes, folded at every step.
pub fn checksum(bytes: &[u8]) -> u64 {
    const FACTOR: u64 = 0xa54f_f53a_5f1d_36f1;
    bytes.iter().fold(bytes.len() as u64 + 1, |sum, &byte| {
        let product = (sum ^ u64::from(byte)).wrapping_mul(FACTOR);
        product ^ product >> 32
    })
}
