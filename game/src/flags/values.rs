//! Parsers for flags' values. They refuse what they can before any slow work starts.

use std::{fmt::Display, ops::RangeInclusive, path::PathBuf, str::FromStr};

use clap::builder::{PathBufValueParser, TypedValueParser};
use lampwick::glam::UVec2;

use crate::{output::PictureFile, scenes::Source};

pub fn number_in<T>(range: RangeInclusive<T>) -> impl Fn(&str) -> Result<T, String> + Clone
where
    T: FromStr + PartialOrd + Display + Clone,
{
    move |text| {
        let number = text.parse().ok().filter(|number| range.contains(number));
        number.ok_or_else(|| {
            format!(
                "expected a number from {} to {}",
                range.start(),
                range.end()
            )
        })
    }
}

pub fn size(text: &str) -> Result<UVec2, &'static str> {
    let side = |text: &str| text.parse().ok().filter(|&side| side > 0);
    let size = text
        .split_once(['x', 'X'])
        .and_then(|(width, height)| Some(UVec2::new(side(width)?, side(height)?)));
    size.ok_or("expected a width and a height above zero, such as 1280x720")
}

pub fn source() -> impl TypedValueParser<Value = Source> {
    PathBufValueParser::new().try_map(Source::find)
}

pub fn file() -> impl TypedValueParser<Value = Source> {
    PathBufValueParser::new().map(Source::File)
}

/// A file that is yet to be written.
pub fn new_file() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| match path.parent() {
        Some(folder) if !folder.as_os_str().is_empty() && !folder.is_dir() => {
            Err(format!("there is no folder {}", folder.display()))
        }
        _ => Ok(path),
    })
}

pub fn picture_file() -> impl TypedValueParser<Value = PictureFile> {
    new_file().try_map(PictureFile::new)
}
