//! Where tools keep their programs, caches and keys.

use std::path::{Path, PathBuf};

use super::wsl;
use crate::ecosystems::{Cache, table};
use crate::sys::{Env, fs};

/// In the home folder, beside those of the ecosystems.
const TOOLCHAINS: &str = ".asdf .config/git/attributes .config/git/ignore .config/mise .ghcup .local/share/mise .opam .tool-versions";

/// In the home folder, where they lie in a folder that is shown, or may be links that lead out.
const KEYS: &str = ".aws .config/gh .gnupg .netrc .ssh Library/Keychains";
/// Each would do outside the sandbox what it is asked.
const SERVICES: &str =
    "/run/containerd /run/dbus /run/docker.sock /run/podman /run/secrets /run/user /tmp/.X11-unix";

fn cargo_home(env: &Env) -> PathBuf {
    env.path_var("CARGO_HOME").unwrap_or_else(|| env.home().join(".cargo"))
}

/// `name` starts from the home folder, or after `%/` from the user's cache folder.
fn declared(env: &Env, name: &str) -> PathBuf {
    name.strip_prefix("%/").map_or_else(|| env.home().join(name), |name| env.cache_home().join(name))
}

/// What the project's tools read in places that are otherwise hidden.
pub(super) fn toolchains(env: &Env) -> Vec<PathBuf> {
    let listed = |name| env.var_os(name).map(std::env::split_paths).into_iter().flatten();
    let mut places: Vec<_> =
        TOOLCHAINS.split(' ').chain(table::toolchains()).map(|name| declared(env, name)).collect();
    places.extend(table::toolchain_vars().chain(["SSL_CERT_FILE"]).flat_map(listed).chain([cargo_home(env)]));
    places.retain(|place| place.is_absolute());
    places
}

/// The folder, or its entries if it is someone's project with a repository or secrets of its own.
pub(super) fn without_secrets(dir: &Path) -> Vec<PathBuf> {
    let is_private = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with(".env") || [".git", ".npmrc", "auth.json"].contains(&&*name)
    };
    let entries = fs::list(dir).unwrap_or_default();
    if !entries.iter().any(is_private) {
        return vec![dir.to_owned()];
    }
    entries.into_iter().filter(|path| !is_private(path) && !path.is_symlink()).collect()
}

/// They are hidden as the home folder is.
pub(super) fn other_homes() -> Vec<PathBuf> {
    wsl::homes("/".as_ref())
}

/// Those of the installed tools are created, since nothing in the sandbox could do that.
pub(super) fn caches(env: &Env) -> Vec<PathBuf> {
    let place = |&Cache { program, variable, usual }: &Cache| {
        let usual = (!usual.is_empty()).then(|| declared(env, usual));
        Some((program, env.path_var(variable).or(usual)?))
    };
    let cargos = ["registry", "git"].map(|name| ("cargo", cargo_home(env).join(name)));
    let all = table::caches().filter_map(place).chain(cargos);
    all.filter(|(program, dir)| {
        let is_for_this_system = cfg!(target_os = "macos") || !dir.starts_with(env.home().join("Library"));
        dir.is_dir()
            || is_for_this_system && env.which(program).is_some() && std::fs::create_dir_all(dir).is_ok()
    })
    .map(|(_, dir)| dir)
    .collect()
}

pub(super) fn secrets(env: &Env) -> Vec<PathBuf> {
    let mut places: Vec<_> = KEYS.split(' ').chain(table::keys()).map(|name| env.home().join(name)).collect();
    places.extend(env.path_var("GRADLE_USER_HOME").map(|dir| dir.join("gradle.properties")));
    places.extend(wsl::services("/".as_ref()));
    places.extend(SERVICES.split(' ').map(PathBuf::from));
    places.extend(["credentials", "credentials.toml"].map(|name| cargo_home(env).join(name)));
    places.extend(
        ["SSH_AUTH_SOCK", "GH_CONFIG_DIR", "GNUPGHOME", "KUBECONFIG"]
            .iter()
            .filter_map(|name| env.path_var(name)),
    );
    let in_temp = fs::list("/tmp".as_ref()).unwrap_or_default().into_iter();
    places.extend(in_temp.filter(|path| {
        ["/tmp/tmux-", "/tmp/ssh-"].iter().any(|start| path.to_string_lossy().starts_with(start))
    }));
    places
}
