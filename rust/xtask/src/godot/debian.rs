//! Unpacks Godot from Debian unstable, with every library that it needs, into a folder.
//!
//! Stable releases of Debian may carry only Godot 3. Apt runs on private state here, so this
//! needs no root and leaves the system as it is. Apt still checks Debian's signatures.

use std::env::consts::ARCH;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::process;

/// The editor's place in the folder. The export templates lie beside it.
pub const EDITOR: &str = "usr/bin/godot";

const GODOT_PACKAGES: [&str; 3] = ["godot", "godot-template-debug", "godot-template-release"];
const KEYRING: &str = "/usr/share/keyrings/debian-archive-keyring.gpg";

pub fn is_host() -> bool {
    let is_debian = |text: String| text.lines().any(|line| line == "ID=debian");
    cfg!(target_os = "linux") && fs::read_to_string("/etc/os-release").is_ok_and(is_debian)
}

/// Fills `staging` with a Godot that runs once the folder has been renamed to `home`.
pub fn unpack(staging: &Path, home: &Path) -> Result<()> {
    let state = tempfile::Builder::new().prefix("voxnav-apt").tempdir()?;
    eprintln!("Downloading Debian's Godot packages...");
    let packages = download(state.path()).context("apt cannot fetch Godot from Debian unstable")?;
    eprintln!("Unpacking {} packages...", packages.len());
    for package in packages {
        process::run(
            Command::new("dpkg-deb")
                .arg("--extract")
                .arg(package)
                .arg(staging),
        )?;
    }
    relocate(staging, home)
}

fn download(state: &Path) -> Result<Vec<PathBuf>> {
    let config = configure_apt(state)?;
    let apt = || {
        let mut command = Command::new("apt-get");
        command.args(["-qq", "--config-file"]).arg(&config);
        command
    };
    process::run(apt().args(["update", "--error-on=any"]))?;
    process::run(
        apt()
            .args([
                "install",
                "--download-only",
                "--no-install-recommends",
                "patchelf",
            ])
            .args(GODOT_PACKAGES),
    )?;
    files_named(&state.join("archives"), |name| name.ends_with(".deb"))
}

/// Sets apt up to see only unstable, and nothing as installed, so that it fetches every
/// dependency. The system's other settings, such as a proxy, still apply.
fn configure_apt(state: &Path) -> Result<PathBuf> {
    let uris = process::output(Command::new("apt-get").args(["update", "--print-uris"]))?;
    let mirror = mirror(&uris).context("apt's sources name no Debian mirror")?;
    for folder in ["lists/partial", "archives/partial", "empty"] {
        fs::create_dir_all(state.join(folder))?;
    }
    // Under root, apt downloads as a user of its own, who must be able to enter.
    #[cfg(unix)]
    fs::set_permissions(state, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    fs::write(state.join("nothing"), "")?;
    let source = format!("deb [signed-by={KEYRING}] {mirror} sid main\n");
    fs::write(state.join("sid.list"), source)?;

    let folder = state.display();
    let settings = format!(
        r#"Dir::Etc::SourceList "{folder}/sid.list";
Dir::Etc::SourceParts "{folder}/empty";
Dir::Etc::Preferences "{folder}/nothing";
Dir::Etc::PreferencesParts "{folder}/empty";
Dir::State::Status "{folder}/nothing";
Dir::State::Lists "{folder}/lists";
Dir::Cache "{folder}";
Dir::Cache::Archives "{folder}/archives";
APT::Default-Release "";
Acquire::Languages "none";
Acquire::Retries "3";
Debug::NoLocking "true";
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
"#
    );
    let config = state.join("apt.conf");
    fs::write(&config, settings)?;
    Ok(config)
}

/// Picks Debian's archive out of `apt-get update --print-uris`. Other vendors' archives may
/// end in `/debian` too, but seldom have a `main` component as well.
fn mirror(uris: &str) -> Option<&str> {
    uris.lines()
        .filter_map(|line| line.split('\'').nth(1)?.split_once("/dists/"))
        .filter(|(_, index)| index.contains("/main/binary-"))
        .map(|(archive, _)| archive)
        .find(|archive| archive.ends_with("/debian") || archive.ends_with("/debian.list"))
}

/// Binds the executables to the unpacked loader and libraries. A wrapper script won't do:
/// the editor starts its own executable again to run a scene.
fn relocate(staging: &Path, home: &Path) -> Result<()> {
    let libraries = format!("usr/lib/{ARCH}-linux-gnu");
    let (staged, settled) = (staging.join(&libraries), home.join(&libraries));
    let loader = files_named(&staged, |name| name.starts_with("ld-linux"))?
        .pop()
        .context("the packages hold no dynamic loader")?;
    let patchelf = || {
        let mut command = Command::new(&loader);
        command.arg("--library-path").arg(&staged);
        command.arg(staging.join("usr/bin/patchelf"));
        command
    };

    let pulseaudio = "pulseaudio";
    let search_path = std::env::join_paths([&settled, &settled.join(pulseaudio)])?;
    for executable in GODOT_PACKAGES {
        process::run(
            patchelf()
                .arg("--set-interpreter")
                .arg(home.join(loader.strip_prefix(staging)?))
                .args(["--force-rpath", "--set-rpath"])
                .arg(&search_path)
                .arg(staging.join("usr/bin").join(executable)),
        )?;
    }
    // PulseAudio's libraries name a system folder to search, which would win over ours.
    for folder in [staged.clone(), staged.join(pulseaudio)] {
        if folder.is_dir() {
            for library in files_named(&folder, |name| name.starts_with("libpulse"))? {
                process::run(patchelf().arg("--remove-rpath").arg(library))?;
            }
        }
    }
    Ok(())
}

/// The regular files directly in `folder` whose names pass `wanted`.
fn files_named(folder: &Path, wanted: impl Fn(&str) -> bool) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in
        fs::read_dir(folder).with_context(|| format!("cannot list {}", folder.display()))?
    {
        let entry = entry?;
        if entry.file_type()?.is_file() && wanted(&entry.file_name().to_string_lossy()) {
            files.push(entry.path());
        }
    }
    Ok(files)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mirror_is_debians_main_archive() {
        let others = "\
'https://vendor.example/linux/debian/dists/trixie/stable/binary-amd64/Packages.xz' a 0
'http://mirror.example/debian-security/dists/trixie-security/main/binary-amd64/Packages.xz' b 0
";
        assert_eq!(mirror(others), None);
        for archive in [
            "http://mirror.example/debian",
            "mirror+file:/etc/apt/mirrors/debian.list",
        ] {
            let uris =
                format!("{others}'{archive}/dists/trixie/main/binary-amd64/Packages.xz' c 0");
            assert_eq!(mirror(&uris), Some(archive));
        }
    }
}
