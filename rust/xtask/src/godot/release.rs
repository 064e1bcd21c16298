//! Downloads an official Godot release, and unpacks it once its checksum is right.
//!
//! The system's `curl` does the fetching. It comes with Windows, macOS and most of Linux,
//! knows the user's proxy and certificates, and spares everyone compiling a TLS library.

use std::env::consts::{ARCH, OS};
use std::fs;
use std::io::Cursor;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use sha2::{Digest, Sha512};
use zip::ZipArchive;

use crate::process;

const VERSION: &str = "4.6.3-stable";
const RELEASES: &str = "https://github.com/godotengine/godot/releases/download";
const SUMS: &str = "SHA512-SUMS.txt";

/// One system's build of the release.
pub struct Release {
    /// The address of the folder that holds the archive and the checksums.
    address: String,
    archive: String,
    /// The editor's place in the archive.
    pub editor: String,
}

impl Release {
    pub fn for_host() -> Result<Self> {
        Self::for_system(OS, ARCH)
    }

    fn for_system(os: &str, arch: &str) -> Result<Self> {
        let platform = match (os, arch) {
            ("linux", "x86_64") => "linux.x86_64",
            ("linux", "aarch64") => "linux.arm64",
            ("windows", "x86_64") => "win64",
            ("windows", "aarch64") => "windows_arm64",
            ("macos", _) => "macos.universal",
            _ => bail!("there is no official Godot for {os} on {arch}"),
        };
        let stem = format!("Godot_v{VERSION}_{platform}");
        let (archive, editor) = match os {
            "windows" => (format!("{stem}.exe.zip"), format!("{stem}_console.exe")),
            "macos" => (
                format!("{stem}.zip"),
                "Godot.app/Contents/MacOS/Godot".to_owned(),
            ),
            _ => (format!("{stem}.zip"), stem),
        };
        Ok(Self {
            address: format!("{RELEASES}/{VERSION}"),
            archive,
            editor,
        })
    }

    /// A name for the folder that holds this build.
    pub fn name(&self) -> &str {
        self.archive
            .trim_end_matches(".zip")
            .trim_end_matches(".exe")
    }

    pub fn unpack(&self, folder: &Path) -> Result<()> {
        let archive = &self.archive;
        let sums = self.fetch(SUMS, folder)?;
        let sums = String::from_utf8_lossy(&sums);
        let listed = listed_sum(&sums, archive)
            .with_context(|| format!("the release's {SUMS} doesn't list {archive}"))?;
        let bytes = self.fetch(archive, folder)?;
        ensure!(
            sha512(&bytes).eq_ignore_ascii_case(listed),
            "{archive} doesn't match its checksum, so it was discarded; try again"
        );
        ZipArchive::new(Cursor::new(bytes))
            .and_then(|mut zip| zip.extract(folder))
            .with_context(|| format!("cannot unpack {archive}"))?;
        let editor = &self.editor;
        ensure!(folder.join(editor).is_file(), "{archive} holds no {editor}");
        Ok(())
    }

    fn fetch(&self, file: &str, scratch: &Path) -> Result<Vec<u8>> {
        let address = format!("{}/{file}", self.address);
        let download = tempfile::NamedTempFile::new_in(scratch)?.into_temp_path();
        eprintln!("Downloading {address}");
        let mut curl = Command::new("curl");
        curl.args(["--fail", "--silent", "--show-error"])
            .args(["--location", "--proto-redir", "=https"])
            .args(["--connect-timeout", "30", "--speed-time", "60"])
            .arg("--output")
            .arg(&download)
            .arg(&address);
        if cfg!(test) {
            // The tests' server is on loopback, which a proxy can't reach.
            curl.args(["--noproxy", "*"]);
        }
        process::output(&mut curl).with_context(|| format!("cannot download {address}"))?;
        Ok(fs::read(&download)?)
    }
}

/// Finds a file's checksum in the output of `sha512sum`.
fn listed_sum<'a>(sums: &'a str, file: &str) -> Option<&'a str> {
    sums.lines()
        .filter_map(|line| line.split_once(' '))
        .find(|(_, name)| name.trim().trim_start_matches('*') == file)
        .map(|(sum, _)| sum)
}

fn sha512(bytes: &[u8]) -> String {
    let digest = Sha512::digest(bytes);
    digest.iter().map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Write};
    use std::net::TcpListener;
    use std::thread;

    use zip::write::{SimpleFileOptions, ZipWriter};

    use super::*;

    const EDITOR: &str = "Godot_v4.6.3-stable_linux.x86_64";

    fn archive() -> Vec<u8> {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        let options = SimpleFileOptions::default().unix_permissions(0o755);
        zip.start_file(EDITOR, options).unwrap();
        zip.write_all(b"the editor").unwrap();
        zip.finish().unwrap().into_inner()
    }

    fn response(status: &str, body: &[u8]) -> Vec<u8> {
        let length = body.len();
        let head = format!("HTTP/1.1 {status}\r\nContent-Length: {length}\r\n\r\n");
        [head.as_bytes(), body].concat()
    }

    fn sums_of(bytes: &[u8]) -> Vec<u8> {
        let (other, sum) = (sha512(b"other"), sha512(bytes));
        let text = format!("{other}  {EDITOR}.zip.sig\n{sum}  {EDITOR}.zip\n");
        response("200 OK", text.as_bytes())
    }

    /// Unpacks the release from a loopback server that gives these two responses.
    fn unpack(sums: Vec<u8>, archive: Vec<u8>, folder: &Path) -> Result<()> {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mut release = Release::for_system("linux", "x86_64").unwrap();
        release.address = format!("http://{}", listener.local_addr().unwrap());
        thread::spawn(move || {
            for mut stream in listener.incoming().take(2).map(Result::unwrap) {
                let lines = BufReader::new(&stream).lines().map(Result::unwrap);
                let request: String = lines.take_while(|line| !line.is_empty()).collect();
                let reply = if request.contains(SUMS) {
                    &sums
                } else {
                    &archive
                };
                stream.write_all(reply).unwrap();
            }
        });
        release.unpack(folder)
    }

    fn assert_refused(sums: Vec<u8>, archive: Vec<u8>, cause: &str) {
        let folder = tempfile::tempdir().unwrap();
        let error = unpack(sums, archive, folder.path())
            .unwrap_err()
            .to_string();
        assert!(error.contains(cause), "{error}");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    }

    #[test]
    fn the_digest_is_the_standards() {
        assert!(sha512(b"abc").starts_with("ddaf35a193617abacc417349ae20413112e6fa4e89a97ea20a9e"));
    }

    #[test]
    fn a_good_download_gives_an_editor_that_can_be_run() {
        let folder = tempfile::tempdir().unwrap();
        let bytes = archive();
        unpack(sums_of(&bytes), response("200 OK", &bytes), folder.path()).unwrap();
        let editor = folder.path().join(EDITOR);
        assert_eq!(fs::read(&editor).unwrap(), b"the editor");
        #[cfg(unix)]
        {
            use std::os::unix::fs::PermissionsExt;
            assert_ne!(editor.metadata().unwrap().permissions().mode() & 0o100, 0);
        }
    }

    #[test]
    fn a_wrong_or_unlisted_checksum_is_refused() {
        let served = response("200 OK", &archive());
        assert_refused(
            sums_of(b"else"),
            served.clone(),
            "doesn't match its checksum",
        );
        assert_refused(response("200 OK", b"<html>"), served, "doesn't list");
    }

    #[test]
    fn a_download_that_breaks_off_is_refused() {
        let bytes = archive();
        let mut served = response("200 OK", &bytes);
        served.truncate(served.len() - 20);
        assert_refused(sums_of(&bytes), served, "cannot download");
    }

    #[test]
    fn a_missing_file_is_named() {
        let missing = response("404 Not Found", b"");
        assert_refused(sums_of(&archive()), missing.clone(), "x86_64.zip");
        assert_refused(missing, Vec::new(), SUMS);
    }
}
