//! The reducer on one host thread against two, and on each device against the host.
//!
//! Arguments keep some of the parts: `threads`, `devices`.

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use isofold::prelude::*;
use isofold::{DeviceInfo, Dot, Element, Reduction, devices};
use isofold_bench::fields::{Kind, MOST_TERMS};
use isofold_bench::{Table, median, time_together};

const PARTS: [&str; 2] = ["threads", "devices"];

fn main() -> Result<()> {
    let wanted = Vec::from_iter(std::env::args().skip(1));
    for name in &wanted {
        ensure!(PARTS.contains(&name.as_str()), "no part `{name}`; there are {}", PARTS.join(", "));
    }
    let is_wanted = |part: &str| wanted.is_empty() || wanted.iter().any(|name| name == part);
    if is_wanted("threads") {
        two_threads_over_one()?;
    }
    if is_wanted("devices") {
        for device in devices().iter().filter(|device| device.id() != DeviceId::HOST) {
            device_over_host(device)?;
        }
    }
    Ok(())
}

fn host_queue(threads: Option<usize>) -> Result<RunQueue> {
    Ok(Runner::builder().device(DeviceId::HOST).threads(threads).open()?.queue()?)
}

/// One reduction of the array's first `len` terms, from the call until the host has the result.
fn reduction<T: Element, R: Reduction<T>>(
    queue: &RunQueue,
    operator: R,
    array: &NumArray<T>,
    len: usize,
) -> Result<impl FnMut()> {
    let mut reducer = Reducer::new(queue)?;
    Ok(move || _ = black_box(reducer.reduce(operator, ..len, array).unwrap().wait().unwrap()))
}

fn two_threads_over_one() -> Result<()> {
    let (one, two) = (host_queue(Some(1))?, host_queue(Some(2))?);
    let columns = ["n", "sum on one, µs", "sum", "min", "sum after a pause"];
    let table = Table::new("The host reducer on two threads, over one", &columns);
    let array = Kind::Normal.array(&two, MOST_TERMS, f64::from)?;
    for len in [1e3, 1e4, 3e4, 7e4, 1e5, 2e5, 5e5, 1e6, 3e6, 1e7, 1e8].map(|len| len as usize) {
        let mut sums = [reduction(&one, Sum, &array, len)?, reduction(&two, Sum, &array, len)?];
        let after_a_pause = paused_ratio(&mut sums);
        let [sum_on_one, sum_on_two] = &mut sums;
        let timings = time_together(&mut [
            sum_on_one,
            sum_on_two,
            &mut reduction(&one, Min, &array, len)?,
            &mut reduction(&two, Min, &array, len)?,
        ]);
        let figures =
            [timings.seconds(0) * 1e6, timings.ratio(1, 0), timings.ratio(3, 2), after_a_pause];
        table.row(&cells(format!("{len:e}"), &figures));
    }
    Ok(())
}

/// The second's time over the first's, when each call finds the other threads asleep.
fn paused_ratio(contenders: &mut [impl FnMut(); 2]) -> f64 {
    let deadline = Instant::now() + Duration::from_millis(300);
    let ratios = (0..).take_while(|&turn| turn < 7 || Instant::now() < deadline).map(|_| {
        let [first, second] = contenders.each_mut().map(|run| {
            let pause = Instant::now();
            while pause.elapsed().as_millis() < 1 {}
            let start = Instant::now();
            run();
            start.elapsed().as_secs_f64()
        });
        second / first
    });
    median(ratios.collect())
}

fn device_over_host(device: &DeviceInfo) -> Result<()> {
    let threads = (device.kind() == DeviceKind::Cpu).then(|| device.compute_units());
    let queues = [Runner::new(device.id())?.queue()?, host_queue(threads)?];
    let (id, name, threads) = (device.id(), device.name(), queues[1].runner().threads());
    let title = format!("{id} ({name}), over the host reducer on {threads} threads");
    let table = Table::new(&title, &["terms", "sum, µs", "sum", "dot", "FastSum", "min"]);
    for kind in Kind::ALL {
        compare(&table, &queues, kind, f64::from)?;
    }
    compare(&table, &queues, Kind::Normal, |term| term as f32)
}

fn compare<T: Dot>(
    table: &Table,
    queues: &[RunQueue; 2],
    kind: Kind,
    convert: fn(f64) -> T,
) -> Result<()> {
    let [device, host] = queues;
    let on_device = kind.array(device, MOST_TERMS, convert)?;
    let on_host = kind.array(host, MOST_TERMS, convert)?;
    let powers: &[u32] = if matches!(kind, Kind::Normal) { &[3, 6, 8] } else { &[7] };
    for len in powers.iter().map(|&power| 10_usize.pow(power)) {
        let sum =
            |array: &NumArray<T>| Reducer::new(array.queue())?.reduce(Sum, ..len, array)?.wait();
        ensure!(sum(&on_device)? == sum(&on_host)?, "the device and the host disagree");
        let timings = time_together(&mut [
            &mut reduction(device, Sum, &on_device, len)?,
            &mut reduction(host, Sum, &on_host, len)?,
            &mut dot_of_halves(on_device.slice(..len), device)?,
            &mut dot_of_halves(on_host.slice(..len), host)?,
            &mut reduction(device, FastSum, &on_device, len)?,
            &mut reduction(host, FastSum, &on_host, len)?,
            &mut reduction(device, Min, &on_device, len)?,
            &mut reduction(host, Min, &on_host, len)?,
        ]);
        let mut figures = vec![timings.seconds(0) * 1e6];
        figures.extend([0, 2, 4, 6].map(|on_device| timings.ratio(on_device, on_device + 1)));
        table.row(&cells(
            format!("{len:e} {}, {}", std::any::type_name::<T>(), kind.name()),
            &figures,
        ));
    }
    Ok(())
}

fn dot_of_halves<T: Dot>(terms: ArrayView<'_, T>, queue: &RunQueue) -> Result<impl FnMut()> {
    let (mut reducer, half) = (Reducer::new(queue)?, terms.len() / 2);
    let (a, b) = (terms.slice(..half), terms.slice(half..));
    Ok(move || _ = black_box(reducer.dot(a, b).unwrap().wait().unwrap()))
}

fn cells(name: String, figures: &[f64]) -> Vec<String> {
    [name].into_iter().chain(figures.iter().map(|figure| format!("{figure:.2}"))).collect()
}
