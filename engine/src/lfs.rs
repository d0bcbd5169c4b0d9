//! A repository that was cloned without Git LFS has a few lines of text in place of each large
//! file.

pub(crate) fn refuse_pointer(bytes: &[u8]) -> Result<(), &'static str> {
    if bytes.starts_with(b"version https://git-lfs.github.com/spec/") {
        return Err("it is a Git LFS pointer, and not the file itself: run `git lfs pull`");
    }
    Ok(())
}
