//! Opening, mapping and replacing ordinary files.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use memmap2::Mmap;

/// Opens an ordinary file. Opening a pipe would wait for its writer, and a device may never end.
pub fn open_ordinary(path: &Path) -> io::Result<File> {
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not an ordinary file"));
    }
    File::open(path)
}

/// The next `count` bytes, or as many as are left.
pub fn read_up_to(input: impl Read, count: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(count);
    input.take(count as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Maps an ordinary file into memory, to read it here and there.
pub fn map_file(path: &Path) -> io::Result<(File, Mmap)> {
    let file = open_ordinary(path)?;
    // SAFETY: nothing here writes to the file, and the manual asks the same of other programs.
    let bytes = unsafe { Mmap::map(&file) }?;
    // Otherwise the system reads up to megabytes around each page that is touched.
    #[cfg(unix)]
    let _ = bytes.advise(memmap2::Advice::Random);
    Ok((file, bytes))
}

/// A file that takes the place of `path` when it is committed. A rename would replace even a link,
/// a device or a read-only file, so links are followed and the others refused.
pub fn replacement_for(path: &Path) -> io::Result<AtomicWriteFile> {
    match open_ordinary(path).and_then(|old| old.metadata()) {
        Ok(old) if old.permissions().readonly() => return Err(io::Error::other("it is read-only")),
        Err(cause) if cause.kind() != ErrorKind::NotFound => return Err(cause),
        _ => {}
    }
    // A circle of links has been refused by now.
    let mut path = path.to_owned();
    while let Ok(target) = path.read_link() {
        path.pop();
        path.push(target);
    }
    AtomicWriteFile::options().read(true).open(path)
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::io::Write;

    /// So no signal can leave part of one behind.
    #[test]
    fn a_replacement_has_no_name_until_it_is_whole() {
        let folder = tempfile::tempdir().unwrap();
        let files = || folder.path().read_dir().unwrap().count();
        let mut file = super::replacement_for(&folder.path().join("new")).unwrap();
        file.write_all(b"half").unwrap();
        assert_eq!(files(), 0);
        file.commit().unwrap();
        assert_eq!(files(), 1);
    }
}
