//! Verifies an ad-hoc code signature as macOS does: each page of the file must match its hash.
//! On arm64, macOS kills a process that loads a library whose signature is missing or stale.

use anyhow::{Context, Result, bail, ensure};
use object::macho::{self, CsBlobIndex, CsCodeDirectoryV0, CsSuperBlob, LinkeditDataCommand};
use object::read::macho::MachOFile64;
use object::{BigEndian, Endianness, ReadRef};
use sha2::{Digest, Sha256};

pub fn verify(file: &MachOFile64) -> Result<()> {
    let mut commands = file.macho_load_commands()?;
    while let Some(command) = commands.next()? {
        if command.cmd() == macho::LC_CODE_SIGNATURE {
            let command: &LinkeditDataCommand<Endianness> = command.data()?;
            return verify_at(file.data(), command.dataoff.get(file.endian()).into());
        }
    }
    bail!("it has no code signature")
}

/// The signature starts at `start`, and must cover all that comes before it.
fn verify_at(bytes: &[u8], start: u64) -> Result<()> {
    let (directory, hashes) = code_directory(bytes, start).context("its signature is damaged")?;
    ensure!(
        directory.flags.get(BigEndian).contains(macho::CS_ADHOC),
        "its signature is not ad-hoc"
    );
    let page = 1_usize << directory.page_size.min(30);
    let pages = bytes[..start as usize].chunks(page);
    let expected: Vec<u8> = pages.flat_map(Sha256::digest).collect();
    ensure!(
        u64::from(directory.code_limit.get(BigEndian)) == start && hashes == expected,
        "it changed after it was signed"
    );
    Ok(())
}

/// The signature's first part, and the hashes that it lists.
fn code_directory(bytes: &[u8], start: u64) -> Option<(&CsCodeDirectoryV0, &[u8])> {
    let mut at = start;
    let header: &CsSuperBlob = bytes.read(&mut at).ok()?;
    let first: &CsBlobIndex = bytes.read(&mut at).ok()?;
    let at = start + u64::from(first.offset.get(BigEndian));
    let directory: &CsCodeDirectoryV0 = bytes.read_at(at).ok()?;
    let magic = (header.magic.get(BigEndian), directory.magic.get(BigEndian));
    if magic
        != (
            macho::CSMAGIC_EMBEDDED_SIGNATURE,
            macho::CSMAGIC_CODEDIRECTORY,
        )
    {
        return None;
    }
    let size = u64::from(directory.n_code_slots.get(BigEndian)) * u64::from(directory.hash_size);
    let hashes = at + u64::from(directory.hash_offset.get(BigEndian));
    Some((directory, bytes.read_bytes_at(hashes, size).ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `code`, followed by its signature for pages of 16 bytes.
    fn signed(code: &[u8]) -> Vec<u8> {
        let (pages, limit) = (code.chunks(16).len() as u32, code.len() as u32);
        let header = [0xfade_0cc0, 0, 1, 0, 20];
        let directory = [
            0xfade_0c02,
            0,
            0x2_0001,
            2,
            44,
            0,
            0,
            pages,
            limit,
            0x2002_0004,
            0,
        ];
        let words = header
            .into_iter()
            .chain(directory)
            .flat_map(u32::to_be_bytes);
        let hashes = code.chunks(16).flat_map(Sha256::digest);
        code.iter().copied().chain(words).chain(hashes).collect()
    }

    #[test]
    fn a_changed_byte_or_a_cut_signature_is_noticed() {
        let file = signed(&[7; 40]);
        verify_at(&file, 40).unwrap();
        for index in 0..40 {
            let mut changed = file.clone();
            changed[index] = 8;
            assert!(verify_at(&changed, 40).is_err(), "{index}");
        }
        for length in 0..file.len() {
            assert!(verify_at(&file[..length], 40).is_err(), "{length}");
        }
    }
}
