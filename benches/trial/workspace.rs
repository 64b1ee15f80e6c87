//! Makes a pnpm workspace of two published packages, since a registry holds no whole monorepo.

use std::env;

use serde_json::{Value, json};

use crate::projects::Project;
use crate::support::{Call, Sandbox, tools};

/// The root has no `test` script. Each package keeps its code and tests, and runs them with tape alone.
pub(crate) fn assemble(sandbox: &mut Sandbox, project: &Project, dependency: (&str, &str)) {
    let mut folders = vec![tools().join("pnpm/node_modules/.bin")];
    folders.extend(env::split_paths(&sandbox.vars["PATH"]));
    sandbox.set("PATH", env::join_paths(folders).unwrap());
    sandbox.write("package.json", r#"{"name": "workspace", "private": true}"#);
    sandbox.write("pnpm-workspace.yaml", "packages:\n  - packages/*\n");

    let name = project.name.trim_end_matches("-workspace");
    let packages = [
        ((name, project.version), "tape test/test.js test/promise.js", json!({dependency.0: "workspace:*"})),
        (dependency, "tape test.js", json!({})),
    ];
    for ((name, version), script, dependencies) in packages {
        let folder = sandbox.path(format!("packages/{name}"));
        std::fs::create_dir_all(&folder).unwrap();
        let archive = project.ecosystem.archive(sandbox, name, version);
        let mut tar = sandbox.command("tar");
        tar.arg("-xzf").arg(archive).arg("--strip-components=1").current_dir(&folder).run().success();
        let file = folder.join("package.json");
        let mut manifest: Value = serde_json::from_str(&sandbox.read(&file)).unwrap();
        manifest["scripts"] = json!({"test": script});
        manifest["dependencies"] = dependencies;
        manifest["devDependencies"] = json!({"tape": "5.9.0"});
        sandbox.write(&file, format!("{manifest:#}\n"));
    }
}
