//! Which parts a setup or an uninstall covers.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::changes::Changes;
use super::login::Login;
use super::{Report, Shell, json_file, migrate, old_servers, project_files, registration, snippet, update};
use crate::config::{self, Context};
use crate::copilot::Copilot;
use crate::copilot::plugin::HookEvent;
use crate::sys::{Error, ErrorKind, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Target {
    /// The plugin and, with `shells`, every shell in use.
    User {
        shells: bool,
    },
    /// One shell, or every shell in use.
    Shell(Option<Shell>),
    Project,
    ProjectHooks,
    OldServers,
    /// Whatever is installed already.
    Installed,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Request {
    pub(crate) target: Target,
    pub(crate) dry_run: bool,
    /// Replace entries of ours that were changed, and settings that can't be parsed.
    pub(crate) force: bool,
    pub(crate) hooks: bool,
}

pub(crate) fn install(context: &Context, request: Request) -> Result<Report> {
    let (env, checkout) = (&context.env, &context.project.checkout);
    let mut changes = Changes::begin(env, request.dry_run)?;
    match request.target {
        Target::User { shells } => {
            install_plugin(&mut changes, context, request);
            if shells {
                install_shells(&mut changes, Shell::in_use(env));
            }
            say_what_copilot_lacks(&mut changes, context);
        }
        Target::Shell(named) => {
            let shells = named.map_or_else(|| Shell::in_use(env), |shell| vec![shell]);
            if shells.is_empty() {
                return Err(Error::usage("no shell that omghc knows is in use")
                    .with_hint("name one: omghc setup --shell bash|zsh|fish|pwsh"));
            }
            install_shells(&mut changes, shells);
        }
        Target::Project => {
            changes.attempt(|changes| migrate::clear(changes, &checkout.join(".copilot")));
            changes.attempt(|changes| install_project_hooks(changes, context, request));
            project_files::install_servers(&mut changes, checkout, request.force);
            changes.next_step("Commit these files. Copilot CLI loads them once you trust the folder.");
            changes.next_step(project_files::CLOUD_AGENT_STEPS);
        }
        Target::ProjectHooks => changes.attempt(|changes| install_project_hooks(changes, context, request)),
        Target::OldServers => changes.attempt(|changes| {
            // Migrating later would take these servers for the old installation's.
            migrate::clear(changes, &env.copilot_home())?;
            set_aside_if_broken(changes, &old_servers::file(&env.copilot_home()), request)?;
            old_servers::install(changes, request.force)
        }),
        Target::Installed => {
            for shell in Shell::ALL.into_iter().filter(|shell| snippet::path(env, *shell).exists()) {
                changes.attempt(|changes| snippet::refresh(changes, shell));
            }
            changes.attempt(|changes| {
                if registration::is_enabled(env)? { registration::install(changes, context) } else { Ok(()) }
            });
        }
    }
    Ok(changes.finish())
}

fn install_plugin(changes: &mut Changes, context: &Context, request: Request) {
    let (env, checkout) = (&context.env, &context.project.checkout);
    changes.attempt(|changes| {
        if set_aside_if_broken(changes, &registration::settings_file(env), request)? && request.dry_run {
            return Ok(());
        }
        changes.attempt(|changes| migrate::clear(changes, &env.copilot_home()));
        registration::install(changes, context)
    });
    if project_files::has_node_hooks(checkout) {
        changes.attempt(|changes| install_project_hooks(changes, context, request));
    }
    for folder in migrate::projects_with_node_hooks(env).iter().filter(|folder| *folder != checkout) {
        changes.next_step(format!(
            "Run `omghc setup --finalize-hooks` in {}. Its old hooks deny every tool once oh-my-ghcopilot is gone.",
            folder.display()
        ));
    }
    if !request.hooks {
        let (file, names) = (Context::user_file(env), serde_json::json!(HookEvent::ALL.map(HookEvent::name)));
        changes.attempt(|changes| {
            changes.own(&file, "switches the hooks off with `disabled_hooks`", || {
                config::edit::set(env, &file, "disabled_hooks", &names.to_string())
            })
        });
    } else if !context.settings.disabled_hooks.is_empty() {
        let names = context.settings.disabled_hooks.join(", ");
        changes.note(format!(
            "These hooks stay off: {names}. `omghc config set disabled_hooks '[]'` switches them on."
        ));
    }
}

fn install_project_hooks(changes: &mut Changes, context: &Context, request: Request) -> Result<()> {
    if request.hooks {
        project_files::install_hooks(changes, &context.project.checkout, request.force)
    } else {
        project_files::remove_node_hooks(changes, &context.project.checkout)
    }
}

fn install_shells(changes: &mut Changes, shells: Vec<Shell>) {
    if shells.is_empty() {
        changes.next_step("No shell was found in use. Name yours: omghc setup --shell bash|zsh|fish|pwsh");
    }
    for shell in shells {
        changes.attempt(|changes| snippet::install(changes, shell));
    }
}

/// With `force`, a JSON file that can't be parsed moves to the backups. Says whether it did.
fn set_aside_if_broken(changes: &mut Changes, file: &std::path::Path, request: Request) -> Result<bool> {
    match json_file::read(file) {
        Ok(_) => Ok(false),
        Err(error) if error.kind() != ErrorKind::Corrupt => Err(error),
        Err(_) if request.force => {
            changes.clean(file, "it can't be parsed", |_| Ok(Vec::new())).map(|()| true)
        }
        Err(error) => Err(error.with_hint("correct the file, or add --force to move it to the backups")),
    }
}

fn say_what_copilot_lacks(changes: &mut Changes, context: &Context) {
    if let Err(error) = Copilot::locate(context) {
        changes.next_step(format!("{error}: {}", error.hint().unwrap_or_default()));
    }
    if matches!(Login::find(&context.env), Login::None | Login::ClassicToken(_)) {
        changes.next_step("Log in with: copilot login");
    }
}

/// Sessions, settings, skills, backups and each project's `.omghc/` are the user's, and stay.
pub(crate) fn uninstall(context: &Context, target: Target, dry_run: bool) -> Result<Report> {
    let env = &context.env;
    let mut changes = Changes::begin(env, dry_run)?;
    match target {
        Target::Project | Target::ProjectHooks => {
            project_files::uninstall(&mut changes, &context.project.checkout);
        }
        Target::Shell(Some(shell)) => {
            for file in shell.rc_files(env) {
                changes.attempt(|changes| snippet::uninstall(changes, &file));
            }
            changes.attempt(|changes| changes.remove_own(&snippet::path(env, shell), "the snippet"));
        }
        Target::Shell(None) => uninstall_shells(&mut changes),
        Target::User { .. } | Target::OldServers | Target::Installed => {
            uninstall_shells(&mut changes);
            changes.attempt(|changes| registration::uninstall(changes, context));
            let file = old_servers::file(&env.copilot_home());
            changes.attempt(|changes| {
                changes.revert(&file, "no longer starts omghc", |saved| old_servers::strip(&file, saved))
            });
            changes.attempt(|changes| {
                let pages = update::man_pages();
                let dir = pages.first().and_then(|page| page.parent());
                dir.map_or(Ok(()), |dir| changes.remove_own_files(dir, &pages, "drops omghc's manual pages"))
            });
            changes.next_step(format!(
                "Your settings ({}) and sessions ({}) are kept. `cargo uninstall omghc` removes the program; after a release archive, delete `omghc` and `__`.",
                env.config_dir().display(),
                env.state_dir().display()
            ));
        }
    }
    Ok(changes.finish())
}

fn uninstall_shells(changes: &mut Changes) {
    // The record also has the files of an earlier ZDOTDIR or XDG_CONFIG_HOME.
    let recorded =
        changes.edited_files().into_iter().filter(|file| file.extension().is_none_or(|kind| kind != "json"));
    let files: BTreeSet<PathBuf> =
        recorded.chain(Shell::ALL.iter().flat_map(|shell| shell.rc_files(changes.env))).collect();
    for file in files {
        changes.attempt(|changes| snippet::uninstall(changes, &file));
    }
    changes.attempt(|changes| changes.remove_own(&snippet::dir(changes.env), "the snippets"));
}
