//! Reads a built library, and lists what would keep it from loading on its users' machines.

use anyhow::{Context, Result};
use object::read::macho::MachOFile64;
use object::{
    Architecture, BinaryFormat, File, ImportFlags, Object, ObjectKind, ObjectSymbol, macho,
};

use super::signature;
use crate::addon::ENTRY_SYMBOL;
use crate::cross::{OLDEST_GLIBC, OLDEST_MACOS};
use crate::platform::{Arch, Os, Platform};

/// godot-rust defines this in each extension for Linux. In a release build, it calls glibc's own.
const RELOAD_HOOK: &str = "__cxa_thread_atexit_impl";

pub fn problems(platform: Platform, bytes: &[u8]) -> Result<Vec<String>> {
    let file = File::parse(bytes).context("it is no library")?;
    let wanted = (
        match platform.os {
            Os::Linux => BinaryFormat::Elf,
            Os::Windows => BinaryFormat::Pe,
            Os::Macos => BinaryFormat::MachO,
        },
        match platform.arch {
            Arch::X86_64 => Architecture::X86_64,
            Arch::Arm64 => Architecture::Aarch64,
        },
        ObjectKind::Dynamic,
    );
    let found = (file.format(), file.architecture(), file.kind());
    let mut problems = Vec::new();
    if found != wanted {
        problems.push(format!("it is {found:?}, and should be {wanted:?}"));
    }
    problems.extend(foreign_imports(platform.os, &file)?);
    problems.extend(wrong_exports(platform.os, &file)?);
    if file.has_debug_symbols()
        || file
            .symbols()
            .filter(|symbol| symbol.is_definition())
            .count()
            > 1
    {
        problems.push("it is not stripped".into());
    }
    match &file {
        File::Elf64(_) => problems.extend(newer_glibc_symbols(&file)?),
        File::MachO64(file) => problems.extend(macos_problems(file)?),
        _ => {}
    }
    Ok(problems)
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

fn foreign_imports(os: Os, file: &File) -> Result<Vec<String>> {
    let mut problems = Vec::new();
    for library in file.import_libraries()? {
        let name = text(library?.name());
        if !comes_with(os, &name) {
            problems.push(format!("it needs {name}, which the system may lack"));
        }
    }
    Ok(problems)
}

fn comes_with(os: Os, library: &str) -> bool {
    let library = library.to_lowercase();
    let prefixes: &[&str] = match os {
        Os::Linux => &[
            "libc.so",
            "libm.so",
            "libdl.so",
            "libpthread.so",
            "ld-linux-",
        ],
        Os::Windows => &[
            "api-ms-win-",
            "bcryptprimitives.dll",
            "kernel32.dll",
            "ntdll.dll",
            "userenv.dll",
            "ws2_32.dll",
        ],
        Os::Macos => &["/usr/lib/libsystem.b.dylib"],
    };
    prefixes.iter().any(|prefix| library.starts_with(prefix))
}

fn wrong_exports(os: Os, file: &File) -> Result<Vec<String>> {
    let prefix = if os == Os::Macos { "_" } else { "" };
    let entry = format!("{prefix}{ENTRY_SYMBOL}");
    let mut names = Vec::new();
    for export in file.exports()? {
        names.push(text(export?.name().into_name().unwrap_or(b"an ordinal")));
    }
    let lacks = (!names.contains(&entry)).then(|| format!("it doesn't export {entry}"));
    let is_expected = |name: &str| name == entry || (os == Os::Linux && name == RELOAD_HOOK);
    let others = names.iter().filter(|name| !is_expected(name));
    let others = others.map(|name| format!("it exports {name}"));
    Ok(lacks.into_iter().chain(others).collect())
}

/// A symbol with no version is one that the old glibc lacks. Only a weak one may stay unresolved.
fn newer_glibc_symbols(file: &File) -> Result<Vec<String>> {
    let mut problems = Vec::new();
    for import in file.imports()? {
        let import = import?;
        let is_there = match import.flags() {
            ImportFlags::Elf {
                version: Some(version),
                ..
            } => is_in_oldest_glibc(&text(version)),
            _ => import.is_weak(),
        };
        if !is_there {
            let name = text(import.name().into_name().unwrap_or_default());
            problems.push(format!("glibc {OLDEST_GLIBC} lacks its version of {name}"));
        }
    }
    Ok(problems)
}

fn is_in_oldest_glibc(version: &str) -> bool {
    let numbers = |text: &str| -> Option<Vec<u32>> {
        text.split('.').map(|part| part.parse().ok()).collect()
    };
    let needed = version.strip_prefix("GLIBC_").and_then(numbers);
    needed.is_some() && needed <= numbers(OLDEST_GLIBC)
}

fn macos_problems(file: &MachOFile64) -> Result<Vec<String>> {
    let mut problems = Vec::new();
    let (build, _) = file
        .build_version()?
        .context("it names no version of macOS")?;
    let version = build.minos.get(file.endian());
    let version = format!("{}.{}", version.major(), version.minor());
    if build.platform.get(file.endian()) != macho::PLATFORM_MACOS || version != OLDEST_MACOS {
        problems.push(format!(
            "it targets {version}, and should target macOS {OLDEST_MACOS}"
        ));
    }
    problems.extend(
        signature::verify(file)
            .err()
            .map(|error| format!("{error:#}")),
    );
    Ok(problems)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn glibc_versions_compare_as_numbers() {
        for old in ["GLIBC_2.2.5", "GLIBC_2.3.4", "GLIBC_2.17"] {
            assert!(is_in_oldest_glibc(old), "{old}");
        }
        for other in ["GLIBC_2.18", "GLIBC_2.100", "GLIBC_ABI_DT_RELR", "GCC_3.0"] {
            assert!(!is_in_oldest_glibc(other), "{other}");
        }
    }

    #[test]
    fn a_compilers_runtime_is_no_system_library() {
        assert!(comes_with(Os::Windows, "KERNEL32.dll"));
        for runtime in ["VCRUNTIME140.dll", "libunwind.dll", "libgcc_s_seh-1.dll"] {
            assert!(!comes_with(Os::Windows, runtime), "{runtime}");
        }
        assert!(!comes_with(Os::Linux, "libgcc_s.so.1"));
    }

    #[test]
    fn a_program_or_a_text_is_no_library_of_ours() {
        let program = std::fs::read(std::env::current_exe().unwrap()).unwrap();
        for platform in Platform::ALL {
            let found = problems(platform, &program).unwrap().join("\n");
            assert!(found.contains("it doesn't export"), "{found}");
            assert!(platform == Platform::host().unwrap() || found.contains("should be"));
            assert!(problems(platform, b"version https://git-lfs").is_err());
        }
    }
}
