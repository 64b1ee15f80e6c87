//! The programs that pip makes on Windows, such as `pytest.exe`. Each is a stub, a `#!` line and a zip archive.

use memchr::memmem;

use super::redirects::Redirects;

/// The launcher with the copy's Python in its `#!` line. `None` for any other file.
pub(super) fn redirected(file: &[u8], redirects: &Redirects) -> Option<Vec<u8>> {
    if !file.starts_with(b"MZ") {
        return None;
    }
    let end = memmem::rfind(file, b"\nPK\x03\x04")?;
    let start = memmem::rfind(&file[..end], b"#!")? + 2;
    let old = std::str::from_utf8(&file[start..end]).ok()?.trim().trim_matches('"');
    let new = redirects.text(old);
    // The stub finds the archive from the file's end, so the line may change its length.
    (new != old).then(|| [&file[..start], format!("\"{new}\"").as_bytes(), &file[end..]].concat())
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    #[test]
    fn a_launcher_starts_the_copys_python() {
        let mut redirects = Redirects::default();
        redirects.add(Path::new("/app"), Path::new("/my copy"));
        let launcher = |python: &str| format!("MZ\0#!stub\0#!{python}\nPK\x03\x04\0archive").into_bytes();
        assert_eq!(
            redirected(&launcher("/app/.venv/python.exe"), &redirects),
            Some(launcher("\"/my copy/.venv/python.exe\""))
        );
        assert_eq!(redirected(&launcher("/other/python.exe"), &redirects), None);
    }
}
