//! Guesses a project's checks from the files in one folder.

use std::path::Path;

use crate::sys::{Env, Git, Project, fs};
use crate::workspace;
use crate::workspace::outline;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Test,
    Build,
}

/// One command for each language found. A task runner counts only where there is none, since it would repeat them.
pub(super) fn commands(env: &Env, dir: &Path, purpose: Purpose) -> Vec<String> {
    let folder = Folder::read(dir);
    let pick = |test: &str, build: &str| if purpose == Purpose::Test { test } else { build }.to_owned();
    let target = pick("test", "build");
    let wrapper = |script: &str, tool: &str| match folder.has(script) {
        true if cfg!(windows) => script.to_owned(),
        true => format!("./{script}"),
        false => tool.to_owned(),
    };
    let languages = [
        folder
            .has("Cargo.toml")
            .then(|| pick("cargo test --workspace", "cargo build --workspace --all-targets")),
        folder
            .recipe("package.json", &target)
            .filter(|script| !script.contains("no test specified"))
            .map(|_| folder.node(&target)),
        (purpose == Purpose::Test && folder.uses_pytest()).then(|| folder.pytest(env)),
        folder.has("go.mod").then(|| pick("go test ./...", "go build ./...")),
        folder
            .has("pom.xml")
            .then(|| format!("{} -B {}", wrapper("mvnw", "mvn"), pick("test", "test-compile"))),
        (folder.has("build.gradle") || folder.has("build.gradle.kts"))
            .then(|| format!("{} {}", wrapper("gradlew", "gradle"), pick("test", "assemble"))),
    ];
    let build = (purpose == Purpose::Test && folder.tests_built_packages(env)).then(|| folder.node("build"));
    let found: Vec<_> =
        build.into_iter().chain(languages.into_iter().flatten()).chain(folder.dotnet(&target)).collect();
    if !found.is_empty() {
        return found;
    }
    let runner = |program: &str, files: &[&str], target: &str| {
        files.iter().find_map(|file| folder.recipe(file, target)).map(|_| format!("{program} {target}"))
    };
    let runners = |target: &str| {
        runner("make", &outline::MAKEFILES, target).or_else(|| runner("just", &outline::JUSTFILES, target))
    };
    let fallback = || match purpose {
        Purpose::Test => runners("check"),
        Purpose::Build => outline::MAKEFILES.iter().any(|file| folder.has(file)).then(|| "make".to_owned()),
    };
    runners(&target).or_else(fallback).into_iter().collect()
}

struct Folder<'a> {
    dir: &'a Path,
    names: Vec<String>,
}

impl<'a> Folder<'a> {
    fn read(dir: &'a Path) -> Self {
        let paths = fs::list(dir).unwrap_or_default();
        Self {
            dir,
            names: paths.iter().filter_map(|path| Some(path.file_name()?.to_str()?.to_owned())).collect(),
        }
    }

    fn has(&self, name: &str) -> bool {
        self.names.iter().any(|has| has == name)
    }

    fn text(&self, name: &str) -> String {
        fs::read_text(&self.dir.join(name)).ok().flatten().unwrap_or_default()
    }

    fn recipe(&self, file: &str, name: &str) -> Option<String> {
        outline::recipes(file, &self.text(file)).remove(name)
    }

    /// `dotnet` refuses to choose among several solutions and projects.
    fn dotnet(&self, verb: &str) -> Vec<String> {
        let of = |kinds: [&str; 2]| {
            self.names.iter().filter(|name| kinds.iter().any(|kind| name.ends_with(kind))).collect::<Vec<_>>()
        };
        match (of([".sln", ".slnx"]), of([".csproj", ".fsproj"])) {
            (solutions, projects) if solutions.len() + projects.len() == 1 => vec![format!("dotnet {verb}")],
            (solutions, projects) => {
                let files = if solutions.is_empty() { projects } else { solutions };
                files.iter().map(|file| format!("dotnet {verb} {}", shell_words::quote(file))).collect()
            }
        }
    }

    fn node(&self, script: &str) -> String {
        let locks =
            [("pnpm-lock.yaml", "pnpm"), ("yarn.lock", "yarn"), ("bun.lock", "bun"), ("bun.lockb", "bun")];
        match locks.iter().find(|(lock, _)| self.has(lock)) {
            None if script == "test" => "npm test".to_owned(),
            manager => format!("{} run {script}", manager.map_or("npm", |(_, manager)| manager)),
        }
    }

    /// Whether the workspace's packages import one another's build output, which its tests don't renew.
    fn tests_built_packages(&self, env: &Env) -> bool {
        let scripts = outline::recipes("package.json", &self.text("package.json"));
        let builds = |name: &str| {
            scripts.get(name).is_some_and(|script| {
                ["build", "tsc", "turbo", "nx "].iter().any(|word| script.contains(word))
            })
        };
        let is_workspace =
            self.has("pnpm-workspace.yaml") || self.text("package.json").contains("\"workspaces\"");
        if !is_workspace
            || !scripts.contains_key("build")
            || !scripts.contains_key("test")
            || builds("test")
            || builds("pretest")
        {
            return false;
        }
        let git = Git::new(env, &Project::find(self.dir).checkout);
        let manifests = git.fields(&["ls-files", "-z", "--", "*/package.json"]).unwrap_or_default();
        let entry = |manifest: &String| {
            let file = git.dir().join(manifest);
            let package: serde_json::Value = fs::read_json(&file).ok()??;
            let exported = [&package["exports"]["."], &package["exports"]]
                .into_iter()
                .flat_map(|to| [&to["import"], &to["default"], to]);
            let path =
                file.with_file_name(exported.chain([&package["main"]]).find_map(serde_json::Value::as_str)?);
            path.exists().then(|| format!("{}\0", path.display()))
        };
        let entries: String = manifests.iter().filter_map(entry).collect();
        git.run_with_input(&["check-ignore", "-z", "--stdin"], entries.as_bytes()).is_ok()
    }

    fn uses_pytest(&self) -> bool {
        let is_test = |name: &String| {
            name.strip_suffix(".py").is_some_and(|stem| stem.starts_with("test_") || stem.ends_with("_test"))
        };
        let tests_in = |sub: &str| Folder::read(&self.dir.join(sub)).names.iter().any(is_test);
        let has_nested_test = || {
            let is_own = |entry: &walkdir::DirEntry| {
                let name = entry.file_name().to_string_lossy();
                entry.depth() == 0
                    || !(name.starts_with('.')
                        || workspace::is_build_output(Path::new(&*name), true)
                        || workspace::is_venv(entry.path()))
            };
            let mut entries =
                walkdir::WalkDir::new(self.dir).max_depth(5).into_iter().filter_entry(is_own).flatten();
            entries.any(|entry| is_test(&entry.file_name().to_string_lossy().into_owned()))
        };
        self.has("pytest.ini")
            || self.has("conftest.py")
            || ["pyproject.toml", "setup.cfg", "tox.ini"]
                .iter()
                .any(|file| self.text(file).contains("pytest"))
            || ["", "tests", "test"].into_iter().any(tests_in)
            || (["pyproject.toml", "setup.py", "setup.cfg", "requirements.txt"]
                .iter()
                .any(|file| self.has(file))
                && has_nested_test())
    }

    fn pytest(&self, env: &Env) -> String {
        let local = workspace::local_python(self.dir);
        match [("uv.lock", "uv"), ("poetry.lock", "poetry")]
            .iter()
            .find(|(lock, tool)| self.has(lock) && env.which(tool).is_some())
        {
            Some((_, tool)) => format!("{tool} run pytest"),
            None => local.map_or("pytest".to_owned(), |python| format!("{python} -m pytest")),
        }
    }
}
