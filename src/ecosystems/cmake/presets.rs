//! Chooses among the presets in `CMakePresets.json`.

use std::path::{Component, Path};

use serde_json::Value;

use crate::ecosystems::folder::Folder;

const HOST: &str = if cfg!(windows) {
    "Windows"
} else if cfg!(target_os = "macos") {
    "Darwin"
} else {
    "Linux"
};
/// Ends a cycle of `inherits`.
const MAX_DEPTH: usize = 8;

pub(super) struct Choice {
    pub(super) configure: String,
    pub(super) test: Option<String>,
    build: Option<String>,
    /// A folder outside the project would be shared with its copies.
    builds_inside: bool,
}

impl Choice {
    /// To configure, build and test, where there is a preset for each.
    pub(super) fn steps(&self) -> Option<[String; 3]> {
        let (build, test) = (self.build.as_ref()?, self.test.as_ref()?);
        self.builds_inside.then(|| {
            [
                format!("cmake --preset {}", self.configure),
                format!("cmake --build --preset {build}"),
                format!("ctest --preset {test}"),
            ]
        })
    }
}

/// The presets of one kind.
struct Presets(Vec<Value>);

impl Presets {
    fn read(folder: &Folder, kind: &str) -> Self {
        let file: Value = serde_json::from_str(&folder.text("CMakePresets.json")).unwrap_or_default();
        Self(file[kind].as_array().cloned().unwrap_or_default())
    }

    fn field(&self, name: &str, key: &str, depth: usize) -> Option<&Value> {
        let preset = self.0.iter().find(|preset| preset["name"] == name).filter(|_| depth < MAX_DEPTH)?;
        let parents = preset["inherits"].as_array().into_iter().flatten().chain([&preset["inherits"]]);
        preset
            .get(key)
            .or_else(|| parents.filter_map(Value::as_str).find_map(|up| self.field(up, key, depth + 1)))
    }

    fn text(&self, name: &str, key: &str) -> &str {
        self.field(name, key, 0).and_then(Value::as_str).unwrap_or_default()
    }

    /// The names of those that can be used on this system.
    fn usable(&self) -> impl Iterator<Item = &str> {
        let shown = self.0.iter().filter(|preset| preset["hidden"] != true);
        let names = shown.filter_map(|preset| preset["name"].as_str());
        names.filter(|name| is_plain(name) && self.field(name, "condition", 0).is_none_or(holds))
    }

    fn for_configure(&self, configure: &str) -> Option<String> {
        self.usable().find(|name| self.text(name, "configurePreset") == configure).map(str::to_owned)
    }
}

/// Only a comparison with the system's name is understood.
fn holds(condition: &Value) -> bool {
    let sides = [&condition["lhs"], &condition["rhs"]];
    let names = |text: &str| sides.iter().any(|side| *side == text);
    match condition["type"].as_str() {
        Some("equals") => names("${hostSystemName}") && names(HOST),
        Some("notEquals") => names("${hostSystemName}") && !names(HOST),
        _ => condition.is_null() || *condition == true,
    }
}

/// One that has tests comes first, and then one with a usual name.
pub(super) fn choose(folder: &Folder) -> Option<Choice> {
    let [configures, builds, tests] =
        ["configurePresets", "buildPresets", "testPresets"].map(|kind| Presets::read(folder, kind));
    let has_generator = |name: &&str| match configures.text(name, "generator") {
        generator if generator.starts_with("Visual Studio") => cfg!(windows),
        generator if generator.starts_with("Ninja") => folder.env.which("ninja").is_some(),
        "Xcode" => cfg!(target_os = "macos"),
        _ => true,
    };
    let rank =
        |name: &&str| (tests.for_configure(name).is_none(), !["default", "dev", "debug"].contains(name));
    let name = configures.usable().filter(has_generator).min_by_key(rank)?;
    Some(Choice {
        configure: name.to_owned(),
        test: tests.for_configure(name),
        build: builds.for_configure(name),
        builds_inside: build_folder(folder, name).is_some(),
    })
}

/// From the project's folder. `None` for one that may lie elsewhere.
pub(super) fn build_folder(folder: &Folder, configure: &str) -> Option<String> {
    let presets = Presets::read(folder, "configurePresets");
    let path = presets.text(configure, "binaryDir").trim_start_matches("${sourceDir}/");
    let path = path.replace("${presetName}", configure).replace("${hostSystemName}", HOST);
    (!path.is_empty() && is_inside(&path)).then_some(path)
}

/// No shell gives it a meaning.
pub(super) fn is_plain(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "._-+".contains(c))
}

pub(super) fn is_inside(path: &str) -> bool {
    let is_plain = |part: Component| matches!(part, Component::Normal(_) | Component::CurDir);
    !path.contains(['$', '%', '~', '`']) && Path::new(path).components().all(is_plain)
}
