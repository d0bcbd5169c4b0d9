//! Times passes on the GPU, and shows them to puffin as a thread of their own.

use std::time::Duration;

use rustc_hash::FxHashMap;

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

#[derive(Default)]
pub(super) struct Timer {
    queries: Option<(wgpu::QuerySet, Buffer)>,
    /// The passes of the frame that is being recorded, if it is timed.
    names: Option<Vec<&'static str>>,
    readbacks: Readbacks<TimedFrame>,
    scopes: FxHashMap<&'static str, puffin::ScopeId>,
}

struct TimedFrame {
    names: Vec<&'static str>,
    nanoseconds_per_tick: f64,
    /// When recording ended, on puffin's clock. The GPU's own clock has no common zero with it.
    recorded_at: Option<puffin::NanoSecond>,
}

impl Timer {
    pub fn begin_frame(&mut self, gpu: &mut Gpu, wanted: bool) -> Result<(), Error> {
        let is_on =
            (wanted || puffin::are_scopes_on()) && gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
        self.names = is_on.then(Vec::new);
        if is_on && self.queries.is_none() {
            let (label, count) = ("pass times", 2 * MOST_PASSES as u32);
            let descriptor = wgpu::QuerySetDescriptor { label: Some(label), ty: wgpu::QueryType::Timestamp, count };
            let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
            self.queries =
                Some((gpu.device.create_query_set(&descriptor), gpu.buffer(label, 8 * u64::from(count), usage)?));
        }
        Ok(())
    }

    /// The queries for a pass's start and end, if it is timed.
    pub fn slots(&mut self, name: &'static str) -> Option<(&wgpu::QuerySet, Option<u32>, Option<u32>)> {
        let names = self.names.as_mut().filter(|names| names.len() < MOST_PASSES)?;
        let start = 2 * names.len() as u32;
        names.push(name);
        Some((&self.queries.as_ref()?.0, Some(start), Some(start + 1)))
    }

    pub fn end_frame(&mut self, gpu: &mut Gpu, encoder: &mut wgpu::CommandEncoder) -> Result<(), Error> {
        let (Some(names), Some((queries, resolved))) = (self.names.take(), &self.queries) else { return Ok(()) };
        let size = 16 * names.len() as u64;
        encoder.resolve_query_set(queries, 0..2 * names.len() as u32, &resolved.raw, 0);
        let nanoseconds_per_tick = gpu.queue.get_timestamp_period().into();
        let frame =
            TimedFrame { names, nanoseconds_per_tick, recorded_at: puffin::are_scopes_on().then(puffin::now_ns) };
        self.readbacks.request(gpu, encoder, (size, frame), |encoder, buffer| {
            encoder.copy_buffer_to_buffer(&resolved.raw, 0, buffer, 0, size);
        })
    }

    /// The passes of the latest frame that has finished since the last call.
    pub fn collect(&mut self) -> Option<Vec<PassTime>> {
        let mut latest = None;
        self.readbacks.collect(|words, frame| {
            let passes = frame.passes(words);
            if let Some(start) = frame.recorded_at {
                report(&passes, start, &mut self.scopes);
            }
            latest = Some(passes);
        });
        latest
    }
}

impl TimedFrame {
    fn passes(&self, words: &[u32]) -> Vec<PassTime> {
        let ticks = |query: usize| u64::from(words[2 * query]) | u64::from(words[2 * query + 1]) << 32;
        let time = |query| {
            Duration::from_nanos((ticks(query).saturating_sub(ticks(0)) as f64 * self.nanoseconds_per_tick) as u64)
        };
        let mut passes = Vec::<PassTime>::new();
        for (index, &name) in self.names.iter().enumerate() {
            // Where passes overlap, the time goes to the earlier one.
            let start = time(2 * index).max(passes.last().map_or(Duration::ZERO, |last| last.start + last.duration));
            let end = time(2 * index + 1).max(start);
            match passes.last_mut() {
                Some(last) if last.name == name => last.duration = end - last.start,
                _ => passes.push(PassTime { name, start, duration: end - start }),
            }
        }
        passes
    }
}

fn report(passes: &[PassTime], zero: puffin::NanoSecond, scopes: &mut FxHashMap<&'static str, puffin::ScopeId>) {
    let mut profiler = puffin::GlobalProfiler::lock();
    let mut stream = puffin::Stream::default();
    for pass in passes {
        let register = || profiler.register_user_scopes(&[puffin::ScopeDetails::from_scope_name(pass.name)])[0];
        let scope = *scopes.entry(pass.name).or_insert_with(register);
        let start = zero + pass.start.as_nanos() as i64;
        let (offset, _) = stream.begin_scope(|| start, scope, "");
        stream.end_scope(offset, start + pass.duration.as_nanos() as i64);
    }
    if let Ok(stream) = puffin::StreamInfo::parse(stream) {
        let thread = puffin::ThreadInfo { start_time_ns: None, name: "GPU".to_owned() };
        profiler.report_user_scopes(thread, &stream.as_stream_into_ref());
    }
}
