//! Keeps the manual true to the code.

mod cycles;
mod layers;
mod names;
mod references;

use std::path::{Path, PathBuf};

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The file, or every file below the folder.
fn files(path: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(path).into_iter().map(Result::unwrap);
    entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path).collect()
}

fn read(path: &Path) -> String {
    std::fs::read_to_string(path).unwrap()
}

/// Each source file's module, path and code, without its tests.
fn sources() -> Vec<(String, String, String)> {
    let src = root().join("src");
    let rust = files(&src).into_iter().filter(|file| file.extension().is_some_and(|kind| kind == "rs"));
    let described = rust.map(|file| {
        let path = file.strip_prefix(&src).unwrap().display().to_string().replace('\\', "/");
        let code = read(&file).split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned();
        (path.split('/').next().unwrap().to_owned(), path, code)
    });
    described
        .filter(|(module, path, code)| module != path && module != "bin" && !code.contains("#[test]"))
        .collect()
}

#[test]
fn every_link_leads_to_a_file_and_the_readme_lists_every_page() {
    let (readme, pages) = (root().join("README.md"), files(&root().join("docs")));
    for page in pages.iter().chain([&readme, &root().join("CONTRIBUTING.md")]) {
        for event in pulldown_cmark::Parser::new(&read(page)) {
            if let pulldown_cmark::Event::Start(pulldown_cmark::Tag::Link { dest_url, .. }) = event {
                let file = dest_url.split('#').next().unwrap();
                assert!(
                    file.contains("://") || page.with_file_name(file).exists(),
                    "{}: {dest_url}",
                    page.display()
                );
            }
        }
    }
    for page in pages {
        let link = format!("(docs/{})", page.file_name().unwrap().display());
        assert!(read(&readme).contains(&link), "the README lacks {link}");
    }
}
