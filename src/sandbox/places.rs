//! Where tools keep their programs, caches and keys.

use std::path::PathBuf;

use crate::ecosystems::{Cache, table};
use crate::sys::Env;

/// In the home folder, beside those of the ecosystems.
const TOOLCHAINS: &str = ".asdf .config/git/attributes .config/git/ignore .config/mise .ghcup .local/share/mise .opam .tool-versions";

/// In the home folder, where they lie in a folder that is shown, or may be links that lead out.
const KEYS: &str = ".aws .config/gh .gem/credentials .gnupg .gradle/gradle.properties .netrc .ssh";
/// Each would do outside the sandbox what it is asked.
const SERVICES: &str =
    "/run/containerd /run/dbus /run/docker.sock /run/podman /run/secrets /run/user /tmp/.X11-unix";

fn cargo_home(env: &Env) -> PathBuf {
    env.path_var("CARGO_HOME").unwrap_or_else(|| env.home().join(".cargo"))
}

pub(super) fn toolchains(env: &Env) -> Vec<PathBuf> {
    let listed = |name| env.var_os(name).map(std::env::split_paths).into_iter().flatten();
    let mut places: Vec<_> =
        TOOLCHAINS.split(' ').chain(table::toolchains()).map(|name| env.home().join(name)).collect();
    places.extend(table::toolchain_vars().flat_map(listed).chain([cargo_home(env)]));
    for dir in listed("PATH") {
        // A program's libraries lie beside its folder.
        let prefix =
            dir.parent().filter(|prefix| *prefix != env.home() && *prefix != env.home().join(".local"));
        let is_installation = |prefix: &&std::path::Path| {
            ["lib", "libexec", ".bin"].iter().any(|part| prefix.join(part).is_dir())
        };
        places.push(prefix.filter(is_installation).unwrap_or(&dir).to_owned());
    }
    places.retain(|place| place.is_absolute());
    places
}

/// Those of the installed tools are created, since nothing in the sandbox could do that.
pub(super) fn caches(env: &Env) -> Vec<PathBuf> {
    let users = env.cache_home();
    let place = |&Cache { program, variable, usual }: &Cache| {
        let usual = usual
            .strip_prefix("%/")
            .map(|name| users.join(name))
            .or((!usual.is_empty()).then(|| env.home().join(usual)));
        Some((program, env.path_var(variable).or(usual)?))
    };
    let cargos = ["registry", "git"].map(|name| ("cargo", cargo_home(env).join(name)));
    let all = table::caches().filter_map(place).chain(cargos);
    all.filter(|(program, dir)| {
        dir.is_dir() || env.which(program).is_some() && std::fs::create_dir_all(dir).is_ok()
    })
    .map(|(_, dir)| dir)
    .collect()
}

pub(super) fn secrets(env: &Env) -> Vec<PathBuf> {
    let mut places: Vec<_> = KEYS.split(' ').map(|name| env.home().join(name)).collect();
    places.extend(SERVICES.split(' ').map(PathBuf::from));
    places.extend(["credentials", "credentials.toml"].map(|name| cargo_home(env).join(name)));
    places.extend(
        ["SSH_AUTH_SOCK", "GH_CONFIG_DIR", "GNUPGHOME", "KUBECONFIG"]
            .iter()
            .filter_map(|name| env.path_var(name)),
    );
    let in_temp = crate::sys::fs::list("/tmp".as_ref()).unwrap_or_default().into_iter();
    places.extend(in_temp.filter(|path| {
        ["/tmp/tmux-", "/tmp/ssh-"].iter().any(|start| path.to_string_lossy().starts_with(start))
    }));
    places
}
