//! PHP's programs that count as checks.

use crate::ecosystems::tool::CheckKind::{Format, Lint, Tests, Types};
use crate::ecosystems::tool::Tool;

pub(super) const TOOLS: &[Tool] = &[
    Tool { silencing_comments: &["@codeCoverageIgnore"], ..Tool::new("phpunit", Tests) },
    Tool::new("pest", Tests),
    Tool {
        fixing_flags: &["--generate-baseline"],
        settings: &["phpstan*.neon*"],
        silencing_comments: &["@phpstan-ignore"],
        usual: Some("phpstan analyse"),
        ..Tool::new("phpstan", Types)
    },
    Tool {
        fixing_flags: &["--alter", "--update-baseline", "--shepherd"],
        settings: &["psalm*.xml*"],
        silencing_comments: &["@psalm-suppress"],
        usual: Some("psalm"),
        ..Tool::new("psalm", Types)
    },
    Tool {
        settings: &["phpcs.xml*", ".phpcs.xml*"],
        silencing_comments: &["phpcs:(?:ignore|disable)", "@codingStandardsIgnore"],
        usual: Some("phpcs"),
        ..Tool::new("phpcs", Lint)
    },
    Tool {
        checking_flags: &["--dry-run"],
        settings: &[".php-cs-fixer*.php"],
        usual: Some("php-cs-fixer fix --dry-run"),
        ..Tool::new("php-cs-fixer fix", Format)
    },
    Tool::new("php-cs-fixer check", Format),
    Tool {
        checking_flags: &["--test"],
        settings: &["pint.json"],
        usual: Some("pint --test"),
        ..Tool::new("pint", Format)
    },
    Tool { checking_flags: &["--dry-run"], settings: &["rector.php"], ..Tool::new("rector", Lint) },
    Tool::new("parallel-lint", Lint),
    Tool::new("composer validate", Lint),
];
