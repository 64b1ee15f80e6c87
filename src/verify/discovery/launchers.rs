//! Programs that start another, and how to start a tool here without installing it.

use super::files;
use super::script::{flag_value, operands, program};
use super::step::Scope;

const FLAGS_WITH_VALUE: &str = "--with --group --only-group --no-group --extra --python -p --package --from \
    --project --directory --with-requirements --spec --resolution --env-file -n -P -I -W -X -d -u";

#[derive(Default)]
pub(super) struct Launch {
    /// Launchers that stay in the command, since they install nothing.
    pub(super) prefix: Vec<String>,
    /// One was dropped that may install, or that passes arguments.
    pub(super) is_changed: bool,
    /// The tool gets its files from `xargs`.
    pub(super) lacks_files: bool,
    pub(super) dir: String,
}

impl Launch {
    /// The command behind the launcher that `words` start with.
    pub(super) fn unwrap(&mut self, words: &[String]) -> Option<Vec<String>> {
        let first = program(words.first()?);
        let flags: Vec<&str> = FLAGS_WITH_VALUE.split_whitespace().collect();
        let positions = operands(words, &flags);
        let second = positions.get(1).map_or("", |position| words[*position].as_str());
        let from = |operand: usize| positions.get(operand).map(|position| words[*position..].to_vec());
        let is_python = first.starts_with("python") || first == "py";
        let mut inner = match (first.as_str(), second) {
            ("env" | "cross-env" | "time" | "exec" | "nice", _) => from(1)?,
            ("php", tool) if tool.contains("bin/") || program(tool) != tool => from(1)?,
            _ if is_python && words[positions.get(1)? - 1] == "-m" => {
                if second == "unittest" {
                    self.prefix.extend([first, "-m".to_owned()]);
                }
                from(1)?
            }
            ("bundle", "exec") | ("poetry" | "pipenv", "run") => {
                self.prefix.extend([first, second.to_owned()]);
                from(2)?
            }
            ("go", "tool") => {
                self.prefix.extend([first, second.to_owned()]);
                from(2)?
            }
            ("pnpm" | "yarn" | "composer", "exec") if positions[1] == 1 && positions.get(2) == Some(&2) => {
                from(2)?
            }
            ("xargs", _) => {
                (self.is_changed, self.lacks_files) = (true, true);
                from(1)?
            }
            ("npx" | "bunx" | "pnpx" | "uvx", _) => {
                self.is_changed = true;
                from(1)?
            }
            ("uv" | "pipx" | "go", "run") | ("npm", "exec") | ("pnpm" | "yarn", "dlx") | ("bun", "x") => {
                let inner = from(2).filter(|inner| first != "go" || !inner[0].starts_with('.'))?;
                self.is_changed = true;
                self.dir = flag_value(&words[..positions[2]], &["--directory"]).unwrap_or_default();
                inner
            }
            _ => return None,
        };
        if let Some((name, _version)) = inner[0].rsplit_once('@').filter(|(name, _)| !name.is_empty()) {
            inner[0] = name.to_owned();
        }
        Some(inner)
    }

    /// The words that start the tool `name`: the project's own copy if it has one.
    pub(super) fn start(&self, scope: &Scope, name: &str) -> String {
        if !self.prefix.is_empty() {
            return format!("{} {name}", self.prefix.join(" "));
        }
        let dirs = scope.dir.ancestors().take_while(|dir| dir.starts_with(scope.checkout));
        for (depth, dir) in dirs.enumerate() {
            let has_tool = |bin: &&str| dir.join(bin).join(name).is_file();
            if let Some(bin) = ["node_modules/.bin", "vendor/bin"].into_iter().find(has_tool) {
                let path = format!("{}{bin}/{name}", "../".repeat(depth));
                return path.replace('/', std::path::MAIN_SEPARATOR_STR);
            }
            let is_package = || files::text(&dir.join("package.json")).contains(name);
            if dir.join(".pnp.cjs").is_file() && is_package() {
                return format!("yarn {name}");
            }
            let is_ruby_tool = ["rubocop", "standardrb", "rspec", "rake", "srb", "steep"].contains(&name);
            if is_ruby_tool && dir.join("Gemfile").is_file() {
                return format!("bundle exec {name}");
            }
        }
        name.to_owned()
    }
}
