use std::{fmt::Debug, ops::RangeInclusive};

use hecs::Entity;
use rustc_hash::FxHashSet;

/// Why a frame wasn't drawn. The view stays usable. So does the renderer, and the encoder may be
/// submitted, unless the device was lost.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say it all")]
pub enum Error {
    #[error("the view's camera, entity {entity:?}, {problem}")]
    Camera {
        entity: Entity,
        problem: &'static str,
    },
    #[error("the target {0}")]
    Target(&'static str),
    #[error("the device lacks {0}")]
    Unsupported(&'static str),
    #[error("the device's {name} is {found}, and Lampwick needs {needed}")]
    Limit {
        name: &'static str,
        needed: u64,
        found: u64,
    },
    #[error(
        "the device was lost: drop the encoder, open another device, and make a new Renderer for it"
    )]
    DeviceLost,
    #[error("{what} would take {needed} {unit}, and the device allows {limit}")]
    TooLarge {
        what: &'static str,
        needed: u64,
        limit: u64,
        unit: &'static str,
    },
    #[error("one light needs {needed} shadow maps, and the shadow budget has room for {limit}")]
    TooManyShadows { needed: usize, limit: usize },
}

impl Error {
    pub(crate) fn unless_within(
        what: &'static str,
        needed: u64,
        limit: u64,
        unit: &'static str,
    ) -> Result<(), Self> {
        if needed <= limit {
            Ok(())
        } else {
            Err(Self::TooLarge {
                what,
                needed,
                limit,
                unit,
            })
        }
    }
}

/// Faults in a world that don't stop the frame. Each is reported once.
#[derive(Debug, Default)]
pub(crate) struct Warnings {
    reported: FxHashSet<String>,
    pub in_order: Vec<String>,
}

impl Warnings {
    /// A world that keeps spawning faulty entities must not fill the log or the memory.
    const MOST: usize = 1000;

    pub fn report(&mut self, message: std::fmt::Arguments<'_>) {
        if self.reported.len() < Self::MOST && self.reported.insert(message.to_string()) {
            log::warn!("{message}");
            self.in_order.push(message.to_string());
            if self.reported.len() == Self::MOST {
                log::warn!("further faults go unreported until Renderer::clear_warnings is called");
            }
        }
    }

    /// Brings a setting into its range, or from NaN to its default, and reports it if that was a
    /// change.
    pub fn clamp<T: Copy + Debug + PartialOrd>(
        &mut self,
        name: &str,
        value: &mut T,
        range: RangeInclusive<T>,
        default: T,
    ) {
        if range.contains(value) {
            return;
        }
        let (least, most) = range.into_inner();
        self.report(format_args!(
            "the setting {name} is NaN or outside {least:?} to {most:?}, and is clamped"
        ));
        *value = match *value {
            low if low < least => least,
            high if high > most => most,
            _ => default,
        };
    }
}
