use super::Secrets;
use crate::sys::{Env, fs};

fn shapes_only() -> Secrets {
    Secrets { known: Vec::new() }
}

fn of_project(files: &[(&str, &str)]) -> Secrets {
    let dir = tempfile::tempdir().unwrap();
    for (path, contents) in files.iter().chain(&[(".git/HEAD", "")]) {
        fs::write(&dir.path().join(path), contents).unwrap();
    }
    Secrets::of_dir(&Env::current().unwrap().with_var("DEPLOY_TOKEN", "shapeless-value"), dir.path())
}

#[test]
fn secrets_go_and_their_surroundings_stay() {
    let token = format!("ghp_{}", "A1".repeat(18));
    for (text, expected) in [
        (format!("use {token}, é").as_str(), "use [redacted], é"),
        ("curl -s -u me:pw localhost | sort -u a", "curl -s -u [redacted] localhost | sort -u a"),
        ("mysql -u root -ppw db; mkdir -p a", "mysql -u root -p[redacted] db; mkdir -p a"),
        ("sshpass -p 'p w' ssh x", "sshpass -p '[redacted]' ssh x"),
        ("docker login -u me -p pw", "docker login -u me -p [redacted]"),
        ("DB_PASSWORD='a b' make", "DB_PASSWORD='[redacted]' make"),
        ("password=swordfish;make", "password=[redacted];make"),
        ("password: hunter2", "password: [redacted]"),
        ("Set the password to hunter2 there", "Set the password to [redacted] there"),
        ("login --api-key abc --verbose", "login --api-key [redacted] --verbose"),
        (r#"{"client_secret": "abc", "n": 1}"#, r#"{"client_secret": "[redacted]", "n": 1}"#),
        ("-H 'Authorization: Bearer abcdefghij'", "-H 'Authorization: Bearer [redacted]'"),
        ("psql postgres://me:p@ss@db/app", "psql postgres://[redacted]@db/app"),
        ("https://hooks.slack.com/services/T0/B0/x ok", "https://hooks.slack.com/[redacted] ok"),
        (
            "-----BEGIN PRIVATE KEY-----\nabc\n-----END PRIVATE KEY----- z",
            "-----BEGIN PRIVATE KEY-----[redacted]-----END PRIVATE KEY----- z",
        ),
    ] {
        assert_eq!(shapes_only().redact(text), expected);
        assert_eq!(shapes_only().redact(expected), expected, "a second pass");
    }
}

#[test]
fn talk_about_secrets_is_kept() {
    for text in [
        "fix the token parser in sk-learn-compatible-wrapper-v2; max_tokens=5; ssh://git@host/repo",
        "token: reject expired ones",
        "Add a --token flag for bearer authentication, and hash the password with sha256",
        "connect(password=self.password, token=None); token = read2(file); token::Kind2000",
        "TOKEN=$(cat file) API_KEY=\"$KEY\" USE_TOKEN=true make",
        "# -----BEGIN PRIVATE KEY-----\nanswer = 42\n# -----END PRIVATE KEY-----",
    ] {
        assert_eq!(shapes_only().redact(text), text);
    }
}

#[test]
fn values_are_known_from_variables_and_env_files_unless_they_are_ordinary() {
    let settings = "DEBUG=true\nHOST=localhost\nDB_PASSWORD=postgres\nPIN_SECRET=1234\nNAME=my-shop-front\n\
        API_KEY=your-key-here\nDB=mysql://me:url-password@db/app\nBUCKET=shop-assets-2024";
    let secrets = of_project(&[
        (".env", settings),
        (".env.example", "API_KEY=your-key-here"),
        ("apps/web/.env.local", "SALT=nested-value\nMAPS=a1b2c3d4e5f6a7b8c9"),
    ]);
    let ordinary = "true localhost postgres 1234 my-shop-front your-key-here";
    assert_eq!(secrets.redact(ordinary), ordinary);
    for value in ["Shapeless-value", "url-password", "nested-value", "a1b2c3d4e5f6a7b8c9"] {
        assert_eq!(secrets.redact_certain(&format!("é{value}é")), "é[redacted]é", "{value}");
    }
    let likely = "shop-assets-2024 password='abc'";
    assert_eq!(secrets.redact(likely), "[redacted] password='[redacted]'");
    assert_eq!(secrets.redact_certain(likely), likely);
}

#[test]
fn a_value_is_found_where_a_text_was_cut() {
    let secrets = of_project(&[(".env", "PASSWORD=correct-horse-battery-9")]);
    assert_eq!(secrets.redact("orse-battery-9 and correct-horse-ba…"), "[redacted] and [redacted]…");
    assert_eq!(secrets.redact("a correct-horse runs"), "a correct-horse runs");
}
