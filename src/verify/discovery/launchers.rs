//! Programs that start another, and how to start a tool here without installing it.

use super::files;
use super::script::{self, Command, flag_value, operands, program};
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
    /// A coverage tool with a threshold that was dropped.
    pub(super) threshold: Option<String>,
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
            ("bundle", "exec") | ("go", "tool") | ("poetry" | "pipenv", "run") => {
                self.prefix.extend([first, second.to_owned()]);
                from(2)?
            }

            ("pnpm" | "yarn" | "composer", "exec") if positions[1] == 1 && positions.get(2) == Some(&2) => {
                from(2)?
            }
            ("nyc" | "c8", _) => {
                let covered = ["npm", "pnpm", "yarn", "node", "mocha", "ava", "jasmine", "tape", "uvu"];
                let position = words.iter().position(|word| covered.contains(&word.as_str()))?;
                let has_threshold =
                    words.iter().any(|word| word.contains("check-coverage") || word == "--100");
                self.threshold = has_threshold.then(|| words.join(" "));
                self.is_changed = true;
                words[position..].to_vec()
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
            let length = name.len();
            inner[0].truncate(length);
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

/// `find ... -exec tool {} +` and `find ... | xargs tool` as `tool $(find ...)`, so that the tool can be read.
pub(super) fn with_listed_files(before: &[Command], words: &[String]) -> Option<Vec<String>> {
    let (lister, tool) = if words.first()? == "xargs" {
        let piped = before.iter().rev().take_while(|command| command.end == "|").count();
        let listers: Vec<String> =
            before[before.len() - piped..].iter().map(|it| it.words.join(" ")).collect();
        (listers.join(" | "), &words[*operands(words, &["-n", "-P", "-I", "-L"]).get(1)?..])
    } else {
        let position = words.iter().position(|word| word == "-exec").filter(|_| words[0] == "find")?;
        (words[..position].join(" "), &words[position + 1..])
    };
    let files = format!("$({})", lister.replace(" -print0", "").replace(" -z", ""));
    let is_placeholder = |word: &String| ["{}", "+", ";"].contains(&script::unquote(word).as_str());
    let tool = tool.iter().filter(|word| !is_placeholder(word)).cloned();
    script::is_known(&files).then(|| tool.chain([files]).collect())
}
