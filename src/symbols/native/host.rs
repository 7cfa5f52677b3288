//! What Linux tells about the machine that profconv runs on. Elsewhere nothing is known.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use object::NativeEndian;
use object::elf::{ELF_NOTE_GNU, FileHeader64, NT_GNU_BUILD_ID};
use object::read::elf::NoteIterator;

use super::binary::{Binary, Contents};
use super::search::VDSO;

/// Whether this machine has this name and runs this release of the kernel.
pub(crate) fn is_this_machine(host_name: &str, release: &str) -> bool {
    has_setting("hostname", host_name) && runs_release(release)
}

pub(super) fn runs_release(release: &str) -> bool {
    has_setting("osrelease", release)
}

fn has_setting(name: &str, value: &str) -> bool {
    fs::read_to_string(format!("/proc/sys/kernel/{name}")).is_ok_and(|text| text.trim() == value)
}

/// The build id of the running kernel.
pub(super) fn kernel_build_id() -> Option<Vec<u8>> {
    build_id_in_notes("/sys/kernel/notes")
}

/// The build id of a loaded kernel module.
pub(super) fn module_build_id(name: &str) -> Option<Vec<u8>> {
    build_id_in_notes(&format!("/sys/module/{name}/notes/.note.gnu.build-id"))
}

fn build_id_in_notes(path: &str) -> Option<Vec<u8>> {
    let bytes = fs::read(path).ok()?;
    // Notes have one layout in 32-bit and 64-bit files.
    let mut notes =
        NoteIterator::<FileHeader64<NativeEndian>>::new(NativeEndian, 4, &bytes).ok()?;
    while let Some(note) = notes.next().ok()? {
        if note.name() == ELF_NOTE_GNU && note.n_type(NativeEndian) == NT_GNU_BUILD_ID {
            return Some(note.desc().to_vec());
        }
    }
    None
}

/// A copy of the vDSO that the kernel has mapped into this process.
pub(super) fn vdso() -> Option<Binary> {
    let maps = fs::read_to_string("/proc/self/maps").ok()?;
    let line = maps.lines().find(|line| line.ends_with(VDSO))?;
    let (start, end) = line.split(' ').next()?.split_once('-')?;
    let start = u64::from_str_radix(start, 16).ok()?;
    let end = u64::from_str_radix(end, 16).ok()?;

    let mut memory = File::open("/proc/self/mem").ok()?;
    memory.seek(SeekFrom::Start(start)).ok()?;
    let mut image = Vec::new();
    memory.take(end - start).read_to_end(&mut image).ok()?;
    Binary::new(Contents::Copied(image), Path::new(VDSO))
}
