//! Ranks pages by BM25.
//!
//! Nothing is indexed, because people edit the files. Only the words that resemble the query's are
//! stemmed and counted, which is what keeps a search of a large wiki fast.

use std::collections::HashMap;
use std::path::PathBuf;

use memchr::memmem::Finder;
use rust_stemmers::{Algorithm, Stemmer};
use serde::Serialize;

use super::{Page, folder};
use crate::sys::{Project, Result, side_by_side, text};

const THREADS: usize = 4;
const SATURATION: f64 = 1.2;
const LENGTH_WEIGHT: f64 = 0.75;
/// How many words of the body one word of the title or tags is worth.
const HEADING_WEIGHT: f64 = 4.0;
/// The worth of a match inside a longer word.
const PART_WEIGHT: f64 = 0.3;
/// Words that nearly every page has. They count only in a query with no others.
const COMMON_WORDS: &str = "a an and are as at be by can do does for from how i in is it of on or our that the this to \
    we what when where which who why with";

#[derive(Debug)]
pub(crate) struct Found {
    pub(crate) hits: Vec<Hit>,
    pub(crate) pages_searched: usize,
    pub(crate) warnings: Vec<String>,
}

/// All that is kept of a page, so that a large wiki needs little memory.
struct Tally {
    slug: String,
    file: PathBuf,
    length: f64,
    /// Each term's frequency in the heading and in the body.
    frequencies: Vec<(f64, f64)>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Hit {
    pub(crate) slug: String,
    pub(crate) title: String,
    pub(crate) snippet: String,
}

#[derive(Clone)]
struct Term {
    word: String,
    stem: String,
    /// What the word's other forms start with.
    root: String,
    finder: Finder<'static>,
    /// The worth of each word seen so far.
    worths: HashMap<String, f64>,
}

impl Term {
    fn new(word: &str, stemmer: &Stemmer) -> Self {
        let stem = stemmer.stem(word).into_owned();
        let shared = word.chars().zip(stem.chars()).take_while(|(a, b)| a == b);
        let root: String = shared.map(|(c, _)| c).collect();
        // "retries" has the stem "retri", which "retry" does not start with.
        let root = Some(root.trim_end_matches('i')).filter(|root| root.len() > 2).unwrap_or(word).to_owned();
        Self {
            word: word.to_owned(),
            stem,
            finder: Finder::new(&root).into_owned(),
            root,
            worths: HashMap::new(),
        }
    }

    /// How often it occurs in lower-case text.
    fn frequency(&mut self, text: &str, stemmer: &Stemmer) -> f64 {
        let (mut total, mut counted_to) = (0.0, 0);
        for at in self.finder.find_iter(text.as_bytes()) {
            if at < counted_to {
                continue;
            }
            let start = text[..at].trim_end_matches(char::is_alphanumeric).len();
            counted_to =
                text.len() - text[at + self.root.len()..].trim_start_matches(char::is_alphanumeric).len();
            let word = &text[start..counted_to];
            total += self.worths.get(word).copied().unwrap_or_else(|| {
                let is_a_form = word == self.word || stemmer.stem(word) == self.stem;
                let worth = if is_a_form { 1.0 } else { f64::from(word.contains(&self.word)) * PART_WEIGHT };
                self.worths.insert(word.to_owned(), worth);
                worth
            });
        }
        total
    }
}

fn terms(query: &str, stemmer: &Stemmer) -> Vec<Term> {
    let words = query.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let mut terms: Vec<_> = words.take(32).map(|word| Term::new(word, stemmer)).collect();
    let is_distinctive = |term: &Term| !COMMON_WORDS.split(' ').any(|common| common == term.word);
    if terms.iter().any(is_distinctive) {
        terms.retain(is_distinctive);
    }
    if terms.is_empty() && !query.is_empty() {
        terms.push(Term::new(query, stemmer));
    }
    terms
}

/// Each page's tally, and a warning for each that can't be read.
#[expect(clippy::cast_precision_loss, reason = "a page's length is far below 2^52")]
fn tally(
    project: &Project,
    files: &[(String, PathBuf)],
    mut terms: Vec<Term>,
    stemmer: &Stemmer,
) -> (Vec<Tally>, Vec<String>) {
    let mut tallies = Vec::new();
    let warnings = folder::each_page(project, files, |page| {
        let heading = format!("{} {} {}", page.title, page.slug, page.tags.join(" ")).to_lowercase();
        let body = page.body.to_lowercase();
        let count = |term: &mut Term| (term.frequency(&heading, stemmer), term.frequency(&body, stemmer));
        let frequencies = terms.iter_mut().map(count).collect();
        tallies.push(Tally {
            slug: page.slug,
            file: page.file,
            length: body.len() as f64 + 1.0,
            frequencies,
        });
    });
    (tallies, warnings)
}

/// The best `limit` pages, best first.
pub(crate) fn search(project: &Project, query: &str, limit: usize) -> Result<Found> {
    let stemmer = Stemmer::create(Algorithm::English);
    let terms = terms(&query.trim().to_lowercase(), &stemmer);
    let files = folder::files(project)?;
    let shares = files.chunks(files.len() / THREADS + 1);
    let (mut tallies, mut warnings) = (Vec::new(), Vec::new());
    for (counted, unread) in side_by_side(shares, |files| tally(project, files, terms.clone(), &stemmer)) {
        tallies.extend(counted);
        warnings.extend(unread);
    }

    let scores = scores(&tallies, terms.len());
    let mut ranked: Vec<_> = scores.into_iter().zip(&tallies).filter(|(score, _)| *score > 0.0).collect();
    ranked.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    let hits = ranked.into_iter().take(limit).map(|(_, tally)| {
        let page = folder::load(project, tally.slug.clone(), &tally.file)?;
        Ok(Hit { snippet: snippet(&page, &terms), slug: page.slug, title: page.title })
    });
    Ok(Found { hits: hits.collect::<Result<_>>()?, pages_searched: tallies.len(), warnings })
}

#[expect(clippy::cast_precision_loss, reason = "counts of pages are far below 2^52")]
fn scores(pages: &[Tally], terms: usize) -> Vec<f64> {
    let total = pages.len() as f64;
    let mean_length = pages.iter().map(|page| page.length).sum::<f64>() / total;
    let mut scores = vec![0.0; pages.len()];
    for term in 0..terms {
        let weighted = |page: &Tally| {
            let (heading, body) = page.frequencies[term];
            heading * HEADING_WEIGHT
                + body / (1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * page.length / mean_length)
        };
        let having = pages.iter().filter(|page| weighted(page) > 0.0).count() as f64;
        let rarity = ((total - having + 0.5) / (having + 0.5)).ln_1p();
        for (score, frequency) in scores.iter_mut().zip(pages.iter().map(weighted)) {
            *score += rarity * frequency / (frequency + SATURATION);
        }
    }
    scores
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
