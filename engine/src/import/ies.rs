//! Reads IES LM-63 photometric files, of 1986 to 2019.
//!
//! Free text runs up to a `TILT=` line. The rest is numbers, and line breaks among them mean
//! nothing.

use std::{fs, path::Path, sync::Arc};

use anyhow::{Context, Result, bail, ensure};

use super::{ImportError, files};
use crate::scene::{IesProfile, Photometry, Web};

/// Room for a whole sphere, measured every quarter of a degree.
const MOST_BYTES: u64 = 16 << 20;
const MOST_ANGLES: f32 = 10_000.0;
/// Ends a file from DOS.
const CTRL_Z: char = '\x1a';

impl IesProfile {
    /// Reads an `.ies` file of up to 16 MiB, with up to 10,000 angles each way.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, ImportError> {
        let path = path.as_ref();
        let read =
            || check_size(fs::metadata(path)?.len()).and_then(|()| decode(&files::read(path)?));
        read().map_err(|cause| ImportError::new(Some(path), &cause))
    }

    /// As [`IesProfile::load`], from a file's bytes.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ImportError> {
        decode(bytes)
            .map_err(|cause| ImportError::new(Some(Path::new("IES profile in memory")), &cause))
    }
}

fn check_size(bytes: u64) -> Result<()> {
    ensure!(
        bytes <= MOST_BYTES,
        "it is larger than {} MiB",
        MOST_BYTES >> 20
    );
    Ok(())
}

fn decode(bytes: &[u8]) -> Result<IesProfile> {
    check_size(bytes.len() as u64)?;
    files::check_has_content(bytes)?;
    // Only the free text, which isn't used, may be other than ASCII.
    let text = String::from_utf8_lossy(bytes)
        .replace("\r\n", "\n")
        .to_ascii_uppercase();
    let text = text
        .trim_start_matches('\u{feff}')
        .split(CTRL_Z)
        .next()
        .unwrap_or_default()
        .trim_end();
    let mut lines = text.split(['\n', '\r']).zip(1..);
    let tilt = lines.find_map(|(line, _)| {
        line.trim_start()
            .strip_prefix("TILT")?
            .trim_start()
            .strip_prefix('=')
    });
    let tilt = tilt.context("it has no TILT= line, so it is not an IES (LM-63) file in ASCII")?;
    let mut numbers = Numbers(lines.flat_map(|(line, number)| {
        let words = line.split(|c: char| c.is_whitespace() || matches!(c, ',' | ';' | '\0'));
        words
            .filter(|word| !word.is_empty())
            .map(move |word| (word, number))
    }));

    // This table, here or in a file of its own, is for lamps that are burned at another angle than
    // in the test.
    if tilt.trim() == "INCLUDE" {
        numbers.one("the lamp's position")?;
        let pairs = numbers.count("the number of tilt angles", 0.0)?;
        numbers.list("the tilt table", 2 * pairs)?;
    }
    // The intensities already hold these, in relative and absolute photometry alike.
    numbers.list("the lamps and their lumens", 2)?;
    let multiplier = numbers.one("the multiplier")?;
    let vertical = numbers.count("the number of vertical angles", 1.0)?;
    let horizontal = numbers.count("the number of horizontal angles", 1.0)?;
    let photometry = match numbers.one("the photometric type")? {
        1.0 => Photometry::C,
        2.0 => Photometry::B,
        3.0 => Photometry::A,
        other => bail!("its photometric type is {other}, and not 1 (C), 2 (B) or 3 (A)"),
    };
    numbers.list("the luminaire's size", 4)?;
    let ballast = numbers.list("the ballast factors and watts", 3)?;
    // The editions that name themselves so, from 1995 on, put other things in the second factor's
    // place.
    let is_recent = text
        .trim_start()
        .split(['\n', '\r'])
        .next()
        .is_some_and(|first| {
            first.contains("LM-63-")
                && !["LM-63-1986", "LM-63-1991"]
                    .iter()
                    .any(|old| first.contains(old))
        });
    // Some writers leave a factor at zero when there is no ballast.
    let factors = ballast[..if is_recent { 1 } else { 2 }]
        .iter()
        .filter(|&&factor| factor != 0.0);
    let scale = multiplier * factors.product::<f32>();
    ensure!(
        scale > 0.0,
        "its multiplier and ballast factors come to {scale}, and must be above zero"
    );

    let vertical = numbers.list("the vertical angles", vertical)?;
    let horizontal = numbers.list("the horizontal angles", horizontal)?;
    let mut candela = numbers.list("the intensities", vertical.len() * horizontal.len())?;
    numbers.end()?;
    candela.iter_mut().for_each(|value| *value *= scale);
    Ok(IesProfile(Arc::new(Web::new(
        photometry,
        &vertical,
        &horizontal,
        &candela,
    )?)))
}

/// Words, with the numbers of their lines.
struct Numbers<I>(I);

impl<'a, I: Iterator<Item = (&'a str, usize)>> Numbers<I> {
    fn one(&mut self, what: &str) -> Result<f32> {
        let (word, line) = self
            .0
            .next()
            .with_context(|| format!("it is truncated at {what}"))?;
        let number = word.parse().ok().filter(|number: &f32| number.is_finite());
        number.with_context(|| format!("line {line}: \"{word:.20}\", in {what}, is not a number"))
    }

    fn count(&mut self, what: &str, least: f32) -> Result<usize> {
        let count = self.one(what)?;
        let is_sound = count.fract() == 0.0 && (least..=MOST_ANGLES).contains(&count);
        ensure!(
            is_sound,
            "{what} is {count}, and must be a whole number from {least} to {MOST_ANGLES}"
        );
        Ok(count as usize)
    }

    fn list(&mut self, what: &str, count: usize) -> Result<Vec<f32>> {
        (0..count).map(|_| self.one(what)).collect()
    }

    /// Text may follow, such as "END". A further number means that those before it were misread.
    fn end(mut self) -> Result<()> {
        match self
            .0
            .next()
            .filter(|(word, _)| word.parse::<f32>().is_ok())
        {
            Some((_, line)) => {
                bail!("line {line}: it has more numbers than its counts of angles call for")
            }
            None => Ok(()),
        }
    }
}
