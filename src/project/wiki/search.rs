//! Ranks pages by BM25.
//!
//! Nothing is indexed, because people edit the files. Only the words that resemble the query's are
//! stemmed and counted, which is what keeps a search of a large wiki fast.

use std::collections::HashMap;

use bm25::{DefaultTokenizer, Tokenizer};
use serde::Serialize;

use super::Page;
use crate::sys::text;

const SATURATION: f64 = 1.2;
const LENGTH_WEIGHT: f64 = 0.75;
/// How many words of the body one word of the title or tags is worth.
const HEADING_WEIGHT: f64 = 4.0;
/// The worth of a match inside a longer word.
const PART_WEIGHT: f64 = 0.3;

#[derive(Debug, Serialize)]
pub(crate) struct Hit {
    pub(crate) slug: String,
    pub(crate) title: String,
    pub(crate) snippet: String,
}

struct Term {
    word: String,
    stem: Option<String>,
    /// What the word's other forms start with.
    root: String,
    /// The worth of each word seen so far.
    worths: HashMap<String, f64>,
}

impl Term {
    fn new(word: &str, stemmer: &DefaultTokenizer) -> Self {
        let stem = stemmer.tokenize(word).pop();
        let shared = word.chars().zip(stem.iter().flat_map(|stem| stem.chars())).take_while(|(a, b)| a == b);
        let root: String = shared.map(|(c, _)| c).collect();
        // "retries" has the stem "retri", which "retry" does not start with.
        let root = Some(root.trim_end_matches('i')).filter(|root| root.len() > 2).unwrap_or(word).to_owned();
        Self { word: word.to_owned(), stem, root, worths: HashMap::new() }
    }

    /// How often it occurs in lower-case text.
    fn frequency(&mut self, text: &str, stemmer: &DefaultTokenizer) -> f64 {
        let (mut total, mut counted_to) = (0.0, 0);
        for (at, _) in text.match_indices(&self.root) {
            if at < counted_to {
                continue;
            }
            let start = text[..at].trim_end_matches(char::is_alphanumeric).len();
            counted_to =
                text.len() - text[at + self.root.len()..].trim_start_matches(char::is_alphanumeric).len();
            let word = &text[start..counted_to];
            total += self.worths.get(word).copied().unwrap_or_else(|| {
                let is_a_form =
                    word == self.word || self.stem.is_some() && stemmer.tokenize(word).pop() == self.stem;
                let worth = if is_a_form { 1.0 } else { f64::from(word.contains(&self.word)) * PART_WEIGHT };
                self.worths.insert(word.to_owned(), worth);
                worth
            });
        }
        total
    }
}

fn terms(query: &str, stemmer: &DefaultTokenizer) -> Vec<Term> {
    let words = query.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let mut terms: Vec<_> = words.take(32).map(|word| Term::new(word, stemmer)).collect();
    // Words such as "the" have no stem, and count only when there are no others.
    if terms.iter().any(|term| term.stem.is_some()) {
        terms.retain(|term| term.stem.is_some());
    }
    if terms.is_empty() && !query.is_empty() {
        terms.push(Term::new(query, stemmer));
    }
    terms
}

/// The best `limit` pages, best first.
#[expect(clippy::cast_precision_loss, reason = "counts of bytes and pages are far below 2^52")]
pub(crate) fn search(pages: &[Page], query: &str, limit: usize) -> Vec<Hit> {
    let stemmer = DefaultTokenizer::default();
    let query = query.trim().to_lowercase();
    let mut terms = terms(&query, &stemmer);
    let total = pages.len() as f64;
    let mean_length = pages.iter().map(|page| page.body.len() as f64 + 1.0).sum::<f64>() / total;
    let texts: Vec<_> = pages
        .iter()
        .map(|page| {
            (
                format!("{} {} {}", page.title, page.slug, page.tags.join(" ")).to_lowercase(),
                page.body.to_lowercase(),
            )
        })
        .collect();

    let mut scores = vec![0.0; pages.len()];
    for term in &mut terms {
        let frequencies: Vec<_> = texts
            .iter()
            .map(|(heading, body)| {
                let damping = 1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * body.len() as f64 / mean_length;
                term.frequency(heading, &stemmer) * HEADING_WEIGHT + term.frequency(body, &stemmer) / damping
            })
            .collect();
        let having = frequencies.iter().filter(|frequency| **frequency > 0.0).count() as f64;
        let rarity = ((total - having + 0.5) / (having + 0.5)).ln_1p();
        for (score, frequency) in scores.iter_mut().zip(frequencies) {
            *score += rarity * frequency / (frequency + SATURATION);
        }
    }

    let mut ranked: Vec<_> = scores.into_iter().zip(pages).filter(|(score, _)| *score > 0.0).collect();
    ranked.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    let hit = |(_, page): (f64, &Page)| Hit {
        slug: page.slug.clone(),
        title: page.title.clone(),
        snippet: snippet(page, &terms),
    };
    ranked.into_iter().take(limit).map(hit).collect()
}

/// From the line with the most terms.
fn snippet(page: &Page, terms: &[Term]) -> String {
    let places = |line: &str| {
        let lower = line.to_lowercase();
        terms.iter().filter_map(|term| lower.find(&term.root)).collect::<Vec<_>>()
    };
    let lines = page.body.lines().rev().filter(|line| !line.trim().is_empty());
    let line = lines.max_by_key(|line| (places(line).len(), !line.starts_with('#'))).unwrap_or_default();
    let skipped = text::head(line, places(line).into_iter().min().unwrap_or(0).saturating_sub(60)).len();
    format!("{}{}", if skipped > 0 { "…" } else { "" }, text::one_line(&line[skipped..], 160))
}
