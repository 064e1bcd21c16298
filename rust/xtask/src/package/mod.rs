//! `cargo xtask package`: writes the zip that users unpack into a project.

pub mod notices;

use std::collections::BTreeMap;
use std::io::{Cursor, Write};
use std::path::PathBuf;

use anyhow::Result;
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::addon::{self, MANIFEST, Profile};
use crate::cross::Toolchain;
use crate::platform::Platform;
use crate::{files, workspace};

/// The one file outside `addons`. If a zip has a single top folder, the Asset Library installs that
/// folder's contents, and the addon would land in `res://voxnav`. One more folder round `addons`
/// would be wrong for those who unpack or import the zip.
const NOTE: (&str, &str) = (
    "voxnav-readme.txt",
    "VoxNav is the folder addons/voxnav. Put addons beside your project.godot.\n\
     You can delete this file.\n",
);

/// What was built for a zip.
pub struct Package {
    libraries: BTreeMap<Platform, PathBuf>,
    /// The names and licence texts of the code that cross-linking adds.
    runtime_licences: Vec<(String, String)>,
}

impl Package {
    pub fn for_host(profile: Profile) -> Result<Self> {
        Ok(Self {
            libraries: [(Platform::host()?, addon::build(profile)?)].into(),
            runtime_licences: Vec::new(),
        })
    }

    pub fn for_all() -> Result<Self> {
        let toolchain = Toolchain::install(&Platform::ALL)?;
        let build = |platform| Ok((platform, toolchain.build(platform)?));
        Ok(Self {
            libraries: Platform::ALL
                .into_iter()
                .map(build)
                .collect::<Result<_>>()?,
            runtime_licences: toolchain.runtime_licences()?,
        })
    }

    /// Writes the zip to `target/dist`, and returns its path.
    pub fn write(&self) -> Result<PathBuf> {
        let name = concat!("voxnav-", env!("CARGO_PKG_VERSION"), ".zip");
        let path = workspace::root().join("target").join("dist").join(name);
        files::replace(&path, &self.archive()?)?;
        println!("Wrote {}, with:", path.display());
        for platform in self.libraries.keys() {
            println!("  {}", platform.library_path());
        }
        Ok(path)
    }

    /// The zip's bytes. It has no dates, so the same files give the same bytes.
    pub fn archive(&self) -> Result<Vec<u8>> {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        let mut add = |path: &str, mode: u32, bytes: &[u8]| -> Result<()> {
            zip.start_file(path, SimpleFileOptions::default().unix_permissions(mode))?;
            Ok(zip.write_all(bytes)?)
        };
        let in_addon = |path: &str| format!("{}/{path}", addon::FOLDER);
        let source = workspace::root().join(addon::FOLDER);
        for file in files::list(&source, &["bin", MANIFEST])? {
            let bytes = files::read(&source.join(&file))?;
            add(&in_addon(&files::with_slashes(&file)), 0o644, &bytes)?;
        }
        let manifest = self.manifest(&addon::manifest()?);
        add(&in_addon(MANIFEST), 0o644, manifest.as_bytes())?;
        let notices = notices::text(&self.runtime_licences)?;
        add(&in_addon(notices::FILE), 0o644, notices.as_bytes())?;
        for (platform, library) in &self.libraries {
            add(
                &in_addon(&platform.library_path()),
                0o755,
                &files::read(library)?,
            )?;
        }
        add(NOTE.0, 0o644, NOTE.1.as_bytes())?;
        Ok(zip.finish()?.into_inner())
    }

    /// `full` without the libraries that weren't built. Godot then says that a platform has no
    /// library, and doesn't look for a file.
    fn manifest(&self, full: &str) -> String {
        let absent: Vec<String> = Platform::ALL
            .into_iter()
            .filter(|platform| !self.libraries.contains_key(platform))
            .map(Platform::library_path)
            .collect();
        full.split_inclusive('\n')
            .filter(|line| !absent.iter().any(|path| line.contains(path)))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;
    use std::{fs, io};

    use zip::ZipArchive;

    use super::*;

    /// The zip's files as text. Each stand-in for a library holds its platform's name.
    fn packed(platforms: &[Platform]) -> BTreeMap<String, String> {
        let folder = tempfile::tempdir().unwrap();
        let library = |platform: &Platform| {
            let path = folder.path().join(platform.to_string());
            fs::write(&path, platform.to_string()).unwrap();
            (*platform, path)
        };
        let package = Package {
            libraries: platforms.iter().map(library).collect(),
            runtime_licences: Vec::new(),
        };
        let mut zip = ZipArchive::new(Cursor::new(package.archive().unwrap())).unwrap();
        let count = zip.len();
        let entry = |index| {
            let file = zip.by_index(index).unwrap();
            let name = files::with_slashes(&file.enclosed_name().unwrap());
            (name, io::read_to_string(file).unwrap())
        };
        (0..count).map(entry).collect()
    }

    #[test]
    fn the_manifest_names_each_packed_library_for_single_precision_and_no_other() {
        for platforms in [&Platform::ALL[..], &[Platform::WINDOWS_X86_64]] {
            let zip = packed(platforms);
            let manifest = &zip["addons/voxnav/voxnav.gdextension"];
            let named: Vec<(&str, &str)> = manifest
                .lines()
                .filter(|line| line.contains("bin/"))
                .filter_map(|line| line.split_once(" = "))
                .collect();
            assert_eq!(named.len(), platforms.len());
            for (tags, path) in named {
                let library = &zip[&format!("addons/voxnav/{}", path.trim_matches('"'))];
                assert_eq!(tags, format!("{library}.single"));
            }
            assert!(manifest.contains(addon::ENTRY_SYMBOL) && manifest.contains("[icons]"));
            assert!(manifest.starts_with(concat!("; VoxNav ", env!("CARGO_PKG_VERSION"), "\n")));
        }
    }

    #[test]
    fn the_asset_library_finds_no_single_root_to_leave_out() {
        let zip = packed(&[]);
        let tops: BTreeSet<&str> = zip
            .keys()
            .filter_map(|name| name.split('/').next())
            .collect();
        assert_eq!(tops, ["addons", NOTE.0].into());
        for file in ["LICENSE", "README.md", notices::FILE] {
            assert!(zip.contains_key(&format!("addons/voxnav/{file}")), "{file}");
        }
    }
}
