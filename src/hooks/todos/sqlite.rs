//! Reads one table of a `SQLite` file, as <https://www.sqlite.org/fileformat2.html> describes it.
//!
//! The bindings to `SQLite` would need a C compiler for each target, for the sake of one query.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

const MAGIC: &[u8] = b"SQLite format 3\0";
const FILE_HEADER_BYTES: usize = 100;
const INTERIOR_PAGE: u8 = 5;
const LEAF_PAGE: u8 = 13;
/// A damaged file's pages can point at one another.
const MAX_PAGES_READ: usize = 4096;

#[derive(Debug)]
pub(super) enum Cell {
    Text(String),
    Number(usize),
    Other,
}

impl Cell {
    pub(super) fn text(&self) -> &str {
        if let Self::Text(text) = self { text } else { "" }
    }
}

pub(super) struct Table {
    /// The `CREATE TABLE` statement.
    pub(super) definition: String,
    pub(super) rows: Vec<Vec<Cell>>,
}

struct Database {
    file: File,
    page_bytes: usize,
    usable_bytes: usize,
    pages_read: usize,
}

/// `None` when there is no such file or table, or the file is damaged.
pub(super) fn read_table(path: &Path, name: &str) -> Option<Table> {
    let (mut file, mut header) = (File::open(path).ok()?, [0; FILE_HEADER_BYTES]);
    file.read_exact(&mut header).ok().filter(|()| header.starts_with(MAGIC))?;
    let page_bytes = match number(&header[16..18]) {
        1 => 65_536,
        bytes => Some(bytes).filter(|bytes| *bytes >= 512)?,
    };
    let mut database =
        Database { file, page_bytes, usable_bytes: page_bytes - usize::from(header[20]), pages_read: 0 };
    database.rows(1)?.into_iter().find_map(|row| match &row[..] {
        [kind, table, _, Cell::Number(root), definition]
            if kind.text() == "table" && table.text() == name =>
        {
            Some(Table { definition: definition.text().to_owned(), rows: database.rows(*root)? })
        }
        _ => None,
    })
}

impl Database {
    fn page(&mut self, number: usize) -> Option<Vec<u8>> {
        self.pages_read = Some(self.pages_read + 1).filter(|read| *read <= MAX_PAGES_READ)?;
        let mut page = vec![0; self.page_bytes];
        self.file.seek(SeekFrom::Start(number.checked_sub(1)?.checked_mul(self.page_bytes)? as u64)).ok()?;
        self.file.read_exact(&mut page).ok().map(|()| page)
    }

    fn rows(&mut self, root: usize) -> Option<Vec<Vec<Cell>>> {
        let (mut rows, mut pending) = (Vec::new(), vec![root]);
        while let Some(page_number) = pending.pop() {
            let page = self.page(page_number)?;
            let header = &page[if page_number == 1 { FILE_HEADER_BYTES } else { 0 }..];
            let pointers = header.get(if header[0] == LEAF_PAGE { 8 } else { 12 }..)?.chunks(2);
            let cells = pointers.take(number(&header[3..5])).map(|pointer| page.get(number(pointer)..));
            let cells = cells.collect::<Option<Vec<_>>>()?;
            match header[0] {
                LEAF_PAGE => {
                    for cell in cells {
                        rows.push(record(&self.payload(cell)?)?);
                    }
                }
                INTERIOR_PAGE => {
                    pending.push(number(&header[8..12]));
                    pending.extend(cells.iter().rev().filter_map(|cell| cell.get(..4)).map(number));
                }
                _ => return None,
            }
        }
        Some(rows)
    }

    /// A long row goes on in a chain of overflow pages.
    fn payload(&mut self, mut cell: &[u8]) -> Option<Vec<u8>> {
        let (length, _row_id) = (varint(&mut cell)?, varint(&mut cell)?);
        let (most, least) = (self.usable_bytes - 35, (self.usable_bytes - 12) * 32 / 255 - 23);
        if length <= most {
            return cell.get(..length).map(<[u8]>::to_vec);
        }
        let local = Some(least + (length - least) % (self.usable_bytes - 4))
            .filter(|local| *local <= most)
            .unwrap_or(least);
        let (mut payload, mut next) = (cell.get(..local)?.to_vec(), number(cell.get(local..local + 4)?));
        while payload.len() < length {
            let page = self.page(next)?;
            payload.extend(&page[4..self.usable_bytes]);
            next = number(&page[..4]);
        }
        Some(payload)
    }
}

fn record(payload: &[u8]) -> Option<Vec<Cell>> {
    let (mut types, mut body) = payload.split_at_checked(varint(&mut &*payload)?)?;
    varint(&mut types)?;
    let mut cells = Vec::new();
    while !types.is_empty() {
        let kind = varint(&mut types)?;
        let length =
            [0, 1, 2, 3, 4, 6, 8, 8, 0, 0, 0, 0].get(kind).copied().unwrap_or_else(|| (kind - 12) / 2);
        let bytes = body.split_off(..length)?;
        cells.push(match kind {
            1..=4 => Cell::Number(number(bytes)),
            13.. if kind % 2 == 1 => Cell::Text(String::from_utf8_lossy(bytes).into_owned()),
            _ => Cell::Other,
        });
    }
    Some(cells)
}

fn number(big_endian: &[u8]) -> usize {
    big_endian.iter().fold(0, |number, &byte| number << 8 | usize::from(byte))
}

fn varint(bytes: &mut &[u8]) -> Option<usize> {
    let mut value = 0;
    for _ in 0..8 {
        let byte = *bytes.split_off_first()?;
        value = value << 7 | usize::from(byte & 0x7f);
        if byte < 0x80 {
            return Some(value);
        }
    }
    Some(value << 8 | usize::from(*bytes.split_off_first()?))
}
