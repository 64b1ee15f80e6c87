//! The YAML block on top of a skill, role or wiki page.

use serde_json::{Map, Value};

/// The fields, with their names in lower case, and the body. `text` has LF line ends.
pub(crate) fn split(text: &str) -> Result<(Map<String, Value>, &str), String> {
    let mut lines = text.trim_start().split_inclusive('\n');
    let Some(opening) = lines.next().filter(|line| line.trim_end() == "---") else {
        return Ok((Map::new(), text));
    };
    let rest = &text.trim_start()[opening.len()..];
    let mut length = 0;
    for line in lines {
        if line.trim_end() == "---" {
            return Ok((fields(&rest[..length])?, &rest[length + line.len()..]));
        }
        length += line.len();
    }
    Err("its front matter has no closing `---`".to_owned())
}

fn fields(yaml: &str) -> Result<Map<String, Value>, String> {
    let parse = |yaml: &str| {
        serde_saphyr::from_str::<Option<Map<String, Value>>>(yaml).map_err(|cause| cause.to_string())
    };
    let yaml = &crate::sys::text::with_plain_spaces_at_keys(yaml);
    let parsed = parse(yaml).or_else(|cause| parse(&quote_loose_values(yaml)).map_err(|_| cause));
    let parsed = parsed.map_err(|cause| {
        format!("its front matter is not valid YAML: {}", cause.lines().next().unwrap_or_default())
    })?;
    Ok(parsed.into_iter().flatten().map(|(name, value)| (name.to_lowercase(), value)).collect())
}

/// People write `description: Use when: x`, `argument-hint: [a] [b]` and `assignee: @me`, which YAML forbids.
fn quote_loose_values(yaml: &str) -> String {
    let quoted = yaml.lines().map(|line| match line.split_once(": ") {
        Some((name, value))
            if ["description", "argument-hint", "title", "assignee", "reporter"]
                .contains(&name.to_lowercase().as_str())
                && serde_saphyr::from_str::<Value>(line).is_err() =>
        {
            format!("{name}: {}", Value::from(value.trim()))
        }
        _ => line.to_owned(),
    });
    quoted.collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_colon_in_a_description_is_text() {
        let (fields, body) =
            split("\n--- \nDescription: Use when: it fails\ntier: opus\n---\nBody\n").unwrap();
        assert_eq!(
            (fields["description"].as_str(), fields["tier"].as_str()),
            (Some("Use when: it fails"), Some("opus"))
        );
        assert_eq!(body, "Body\n");
    }

    #[test]
    fn an_unclosed_block_is_named() {
        assert!(split("---\nname: x\nBody").unwrap_err().contains("no closing"));
    }
}
