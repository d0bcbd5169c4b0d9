//! Shows passes to puffin as a thread of their own.
//!
//! A puffin frame spans all the scopes that were reported during it, so passes that arrive late
//! can't be shown when they ran: that would stretch the frame back over those before it. They are
//! shown at its start.

use std::sync::{
    Once,
    atomic::{AtomicI64, Ordering::Relaxed},
};

use puffin::{GlobalProfiler, NanoSecond};
use rustc_hash::FxHashMap;

use super::PassTime;

// Like the profiler, these are shared by all renderers. They change only under its lock.
static FRAME_START: AtomicI64 = AtomicI64::new(NanoSecond::MIN);
/// Where the next passes may start, in the current frame.
static TRACK_END: AtomicI64 = AtomicI64::new(NanoSecond::MIN);

/// The time on puffin's clock. From the first call on, the starts of its frames are noted.
pub fn now() -> NanoSecond {
    static WATCH: Once = Once::new();
    WATCH.call_once(|| {
        GlobalProfiler::lock().add_sink(Box::new(|_| {
            let now = puffin::now_ns();
            FRAME_START.store(now, Relaxed);
            TRACK_END.store(now, Relaxed);
        }));
    });
    puffin::now_ns()
}

/// One view's part of the thread.
#[derive(Default)]
pub struct Track {
    scopes: FxHashMap<&'static str, puffin::ScopeId>,
    /// The start of the last puffin frame in which it showed late passes.
    late_in: Option<NanoSecond>,
}

impl Track {
    /// Of several frames that arrive late together, only one fits, so the rest are left out.
    pub fn report(&mut self, passes: &[PassTime], recorded_at: NanoSecond) {
        let mut profiler = GlobalProfiler::lock();
        let frame_start = FRAME_START.load(Relaxed);
        if recorded_at < frame_start && self.late_in.replace(frame_start) == Some(frame_start) {
            return;
        }
        let (zero, mut stream) = (
            recorded_at.max(TRACK_END.load(Relaxed)),
            puffin::Stream::default(),
        );
        for pass in passes {
            let register = || {
                profiler.register_user_scopes(&[puffin::ScopeDetails::from_scope_name(pass.name)])
                    [0]
            };
            let scope = *self.scopes.entry(pass.name).or_insert_with(register);
            let [start, end] = [pass.start, pass.end()]
                .map(|time| zero.saturating_add_unsigned(time.as_nanos() as u64));
            let (offset, _) = stream.begin_scope(|| start, scope, "");
            stream.end_scope(offset, end);
            TRACK_END.store(end, Relaxed);
        }
        if let Ok(stream) = puffin::StreamInfo::parse(stream) {
            let thread = puffin::ThreadInfo {
                start_time_ns: None,
                name: "GPU".to_owned(),
            };
            profiler.report_user_scopes(thread, &stream.as_stream_into_ref());
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn late_passes_stay_within_the_frame_in_which_they_arrive() {
        let (frames, mut track, mut other) = (
            puffin::GlobalFrameView::default(),
            Track::default(),
            Track::default(),
        );
        let passes = [PassTime {
            name: "lighting",
            start: Duration::ZERO,
            duration: Duration::from_millis(10),
        }];
        let end_frame = || {
            GlobalProfiler::lock().new_frame();
            frames.lock().latest_frame().unwrap().range_ns()
        };
        let on_time = now();
        track.report(&passes, on_time);
        assert_eq!(end_frame(), (on_time, on_time + 10_000_000));

        for seconds_ago in [3, 2, 1] {
            track.report(&passes, on_time - seconds_ago * 1_000_000_000);
        }
        other.report(&passes, on_time - 1);
        let (start, end) = end_frame();
        assert!(start >= on_time);
        assert_eq!(
            end - start,
            20_000_000,
            "one frame of each view, one after the other"
        );
    }
}
