//! Times passes on the GPU.

mod track;

use std::time::Duration;

use track::Track;

use super::{Buffer, Gpu, Readbacks};
use crate::Error;

const MOST_PASSES: usize = 512;

/// How long the GPU spent on a pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PassTime {
    /// Such as "g-buffer".
    pub name: &'static str,
    /// From the start of the frame's first pass.
    pub start: Duration,
    /// From the pass's start to its end.
    pub duration: Duration,
}

impl PassTime {
    fn end(&self) -> Duration {
        self.start + self.duration
    }
}

#[derive(Default)]
pub(super) struct Timer {
    /// The renderer's set, which is free again once a frame has resolved it into this view's
    /// buffer.
    queries: Option<(wgpu::QuerySet, Buffer)>,
    /// The passes of the frame that is being recorded, if it is timed.
    names: Option<Vec<&'static str>>,
    readbacks: Readbacks<TimedFrame>,
    track: Track,
}

struct TimedFrame {
    names: Vec<&'static str>,
    nanoseconds_per_tick: f64,
    /// When recording ended, on puffin's clock. The GPU's own clock has no common zero with it.
    recorded_at: Option<puffin::NanoSecond>,
}

impl Timer {
    pub fn begin_frame(&mut self, gpu: &mut Gpu, wanted: bool) -> Result<(), Error> {
        let is_on = (wanted || puffin::are_scopes_on())
            && gpu
                .device
                .features()
                .contains(wgpu::Features::TIMESTAMP_QUERY);
        self.names = is_on.then(Vec::new);
        if is_on && self.queries.is_none() {
            let (label, count) = ("pass times", 2 * MOST_PASSES as u32);
            let descriptor = wgpu::QuerySetDescriptor {
                label: Some(label),
                ty: wgpu::QueryType::Timestamp,
                count,
            };
            let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
            let queries = gpu
                .timestamps
                .get_or_insert_with(|| gpu.device.create_query_set(&descriptor))
                .clone();
            self.queries = Some((queries, gpu.buffer(label, 8 * u64::from(count), usage)?));
        }
        Ok(())
    }

    /// The queries for a pass's start and end, if it is timed.
    pub fn slots(
        &mut self,
        name: &'static str,
    ) -> Option<(&wgpu::QuerySet, Option<u32>, Option<u32>)> {
        let names = self
            .names
            .as_mut()
            .filter(|names| names.len() < MOST_PASSES)?;
        let start = 2 * names.len() as u32;
        names.push(name);
        Some((&self.queries.as_ref()?.0, Some(start), Some(start + 1)))
    }

    pub fn end_frame(
        &mut self,
        gpu: &mut Gpu,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<(), Error> {
        let (Some(names), Some((queries, resolved))) = (self.names.take(), &self.queries) else {
            return Ok(());
        };
        let size = 16 * names.len() as u64;
        encoder.resolve_query_set(queries, 0..2 * names.len() as u32, &resolved.raw, 0);
        let nanoseconds_per_tick = gpu.queue.get_timestamp_period().into();
        let frame = TimedFrame {
            names,
            nanoseconds_per_tick,
            recorded_at: puffin::are_scopes_on().then(track::now),
        };
        self.readbacks
            .request(gpu, encoder, size, frame, |encoder, buffer| {
                encoder.copy_buffer_to_buffer(&resolved.raw, 0, buffer, 0, size);
            })
    }

    /// The passes of the latest frame that has finished since the last call.
    pub fn collect(&mut self) -> Option<Vec<PassTime>> {
        let mut latest = None;
        self.readbacks.collect(|words, frame| {
            let passes = frame.passes(words);
            if let Some(recorded_at) = frame.recorded_at {
                self.track.report(&passes, recorded_at);
            }
            latest = Some(passes);
        });
        latest
    }
}

impl TimedFrame {
    /// Leaves out a pass whose timestamps can't be true. Metal gives 0 or all ones for one that it
    /// didn't take, or leaves that of an earlier frame.
    fn passes(&self, words: &[u32]) -> Vec<PassTime> {
        let ticks =
            |query: usize| u64::from(words[2 * query]) | u64::from(words[2 * query + 1]) << 32;
        let (mut passes, mut zero) = (Vec::<PassTime>::new(), None);
        for (index, &name) in self.names.iter().enumerate() {
            let (start, end) = (ticks(2 * index), ticks(2 * index + 1));
            if start == 0 || end == u64::MAX || end < start || zero.is_some_and(|zero| end < zero) {
                continue;
            }
            let zero = *zero.get_or_insert(start);
            let time = |tick: u64| {
                Duration::from_nanos(
                    (tick.saturating_sub(zero) as f64 * self.nanoseconds_per_tick) as u64,
                )
            };
            // Where passes overlap, the time goes to the earlier one.
            let start = time(start).max(passes.last().map_or(Duration::ZERO, PassTime::end));
            let end = time(end).max(start);
            match passes.last_mut() {
                Some(last) if last.name == name => last.duration = end - last.start,
                _ => passes.push(PassTime {
                    name,
                    start,
                    duration: end - start,
                }),
            }
        }
        passes
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        Renderer,
        gpu::{Recorder, Workspace},
    };

    #[test]
    fn timestamps_that_cannot_be_true_are_left_out() {
        let stamps = [
            ("unwritten start", [0, 900]),
            ("first", [1000, 1010]),
            ("unwritten", [0, 0]),
            ("failed", [u64::MAX, u64::MAX]),
            ("failed end", [1010, u64::MAX]),
            ("backwards", [5000, 1020]),
            ("stale", [500, 510]),
            ("overlapping", [1005, 1030]),
        ];
        let frame = TimedFrame {
            names: stamps.map(|(name, _)| name).into(),
            nanoseconds_per_tick: 2.0,
            recorded_at: None,
        };
        let passes = frame.passes(bytemuck::cast_slice(&stamps.map(|(_, ticks)| ticks)));
        let times: Vec<_> = passes
            .iter()
            .map(|pass| (pass.name, pass.start.as_nanos(), pass.duration.as_nanos()))
            .collect();
        assert_eq!(times, [("first", 0, 20), ("overlapping", 20, 40)]);
    }

    #[test]
    fn forty_views_are_timed_with_one_query_set() {
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
        let (device, queue) =
            pollster::block_on(adapter.request_device(&Renderer::device_descriptor(&adapter)))
                .unwrap();
        let (mut gpu, mut encoder) = (
            Gpu::new(&device, &queue, crate::DriverProfile::GPU),
            device.create_command_encoder(&Default::default()),
        );
        let mut views: Vec<Workspace> = (0..40).map(|_| Workspace::default()).collect();
        for view in &mut views {
            Recorder::record(&mut gpu, &mut encoder, view, true, |recorder| {
                drop(recorder.compute_pass("empty"));
                Ok(())
            })
            .unwrap();
        }
        queue.submit([encoder.finish()]);
        device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        assert_eq!(
            instance
                .generate_report()
                .unwrap()
                .hub
                .query_sets
                .num_kept_from_user,
            1
        );
        assert!(
            views
                .iter_mut()
                .all(|view| view.collect_times().is_some_and(|passes| passes.len() == 1))
        );
    }
}
