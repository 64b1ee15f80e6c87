//! A Maven project from Debian's source archive, which builds offline with Debian's jars.

use std::fs;
use std::path::Path;

use regex::Regex;

use crate::support::{Call, Sandbox};

const PACKAGES: &str = "maven default-jdk-headless libmaven-compiler-plugin-java libmaven-resources-plugin-java \
                        libsurefire-java junit5 libassertj-core-java libjgit-java";

/// Patterns in a `pom.xml` and their replacements: the versions that Debian 12 has, and no plugin for style or releases.
const FOR_DEBIAN: [(&str, &str); 4] = [
    (
        r"(?s)<plugin>\s*<groupId>[^<]*</groupId>\s*<artifactId>maven-(?:release|bundle|javadoc|checkstyle)-plugin<.*?</plugin>",
        "",
    ),
    (r"(maven-compiler-plugin</artifactId>\s*<version>)[^<]*", "${1}3.10.1"),
    (r"(maven-surefire-plugin</artifactId>\s*<version>)[^<]*", "${1}2.22.3"),
    (r"((?:junit-jupiter|assertj-core|org.eclipse.jgit)</artifactId>\s*<version>)[^<]*", "${1}debian"),
];

/// Leaves the upstream source in `folder`, as a gzipped tar file. The system's own lists of packages are not touched.
pub(crate) fn download(sandbox: &Sandbox, name: &str, version: &str, folder: &Path) {
    let apt = sandbox.root.join("apt");
    fs::create_dir_all(apt.join("lists/partial")).unwrap();
    let script = r#"set -e
        apt-get indextargets --format 'deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $(REPO_URI) $(RELEASE) main' | sort -u >sources.list
        own="-o Dir::Etc::SourceList=$PWD/sources.list -o Dir::Etc::SourceParts=- -o Dir::State::Lists=$PWD/lists -o Dir::Cache=$PWD"
        apt-get $own update
        apt-get $own source --download-only "$1"
        xz -d "$1_$2.orig.tar.xz"
        gzip -c "$1_$2.orig.tar" >"$3/source.tar.gz""#;
    sandbox
        .command("sh")
        .args(["-c", script, "sh", name, version])
        .arg(folder)
        .current_dir(apt)
        .run()
        .success();
}

pub(crate) fn install(sandbox: &Sandbox) {
    let found = sandbox.command("dpkg").arg("--status").args(PACKAGES.split_whitespace()).run();
    assert_eq!(found.code, Some(0), "install Debian's {PACKAGES}");
    let modules = fs::read_dir(sandbox.path(".")).unwrap().map(|entry| entry.unwrap().path());
    for pom in modules.chain([sandbox.path(".")]).map(|dir| dir.join("pom.xml")).filter(|pom| pom.exists()) {
        let mut text = fs::read_to_string(&pom).unwrap();
        for (pattern, replacement) in FOR_DEBIAN {
            text = Regex::new(pattern).unwrap().replace_all(&text, replacement).into_owned();
        }
        fs::write(pom, text).unwrap();
    }
    sandbox.write(".mvn/maven.config", "--offline\n-Dmaven.repo.local=/usr/share/maven-repo\n");
    sandbox.write(".mvn/jvm.config", "-XX:TieredStopAtLevel=1\n");
}
