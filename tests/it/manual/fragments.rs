//! The manual's fragments of Rust, with what they leave out.
#![expect(dead_code, reason = "some are only compiled")]

use std::ffi::c_void;
use std::process::ExitCode;

use isofold::prelude::*;
use isofold::{Language, RawArgument, RawKernel, Result};

#[test]
fn triad_and_kinetic() -> Result<()> {
    let queue = Runner::host()?.queue()?;
    let mut reducer = Reducer::new(&queue)?;
    let (n, mut out, a) = (1, NumArray::from_slice(&queue, &[0.0])?, NumArray::from_slice(&queue, &[1.0])?);
    let (b, mass, velocity) = (a.try_clone()?, a.try_clone()?, NumArray::from_slice(&queue, &[Real3::new(1.0, 2.0, 2.0)])?);
    #[kernel]
    fn triad(i: usize, out: &mut f64, a: &[f64], b: &[f64], scale: f64) {
        *out = a[i] + scale * b[i];
    }

    #[kernel]
    fn kinetic(i: usize, mass: &[f64], velocity: &[Real3]) -> f64 {
        0.5 * mass[i] * velocity[i].dot(velocity[i])
    }

    queue.launch(0..n, triad(&mut out, &a, &b, 2.0))?;
    let energy = reducer.reduce(Sum, 0..n, kinetic(&mass, &velocity))?.wait()?;
    assert_eq!((out.to_vec()?, energy), (vec![3.0], 4.5));
    Ok(())
}

#[test]
fn boxes() -> Result<()> {
    let queue = Runner::host()?.queue()?;
    let (ny, nx, u) = (3, 3, NumArray::from_slice(&queue, &[1.0; 9])?.reshape([3, 3])?);
    let mut next = NumArray::<f64>::zeros(&queue, [3, 3])?;
    #[kernel]
    fn smooth([j, i]: [usize; 2], out: &mut f64, u: Grid<f64, 2>) {
        *out = 0.25 * (u[[j - 1, i]] + u[[j, i - 1]] + u[[j, i + 1]] + u[[j + 1, i]]);
    }

    #[kernel]
    fn reflect([j, i]: [usize; 2], mut u: InPlace<f64, 2>) {
        *u = -u[[j, i + 1]];
    }

    queue.launch([1..ny - 1, 1..nx - 1], smooth(&mut next, &u))?;
    queue.launch([0..ny, 0..1], reflect(&mut next))?;
    assert_eq!(next.to_vec()?[3..6], [-1.0, 1.0, 0.0]);
    Ok(())
}

#[test]
fn several_results() -> Result<()> {
    let queue = Runner::host()?.queue()?;
    let mut reducer = Reducer::new(&queue)?;
    let (n, mut x, step) = (2, NumArray::from_slice(&queue, &[1.0, 0.0])?, NumArray::from_slice(&queue, &[1.0; 2])?);
    let ids = NumArray::from_slice(&queue, &[7_u64, 9])?;
    #[kernel]
    fn advance(i: usize, x: &mut f64, step: &[f64], ids: &[u64]) -> (f64, Located<f64>) {
        *x += step[i];
        (*x * *x, Located { value: *x, id: ids[i] })
    }

    let terms = advance(&mut x, &step, &ids);
    let (norm, lowest) = reducer.reduce((Sum, MinLoc), 0..n, terms)?.wait()?;
    assert_eq!((norm, lowest.id), (5.0, 9));
    Ok(())
}

#[test]
fn structs() -> Result<()> {
    let queue = Runner::host()?.queue()?;
    let (n, gas) = (1, Gas { gamma: 1.5, floor: 0.0 });
    let (mut p, rho, e) = (NumArray::from_slice(&queue, &[0.0])?, NumArray::from_slice(&queue, &[2.0])?, NumArray::from_slice(&queue, &[3.0])?);
    #[derive(Clone, Copy, KernelStruct)]
    struct Gas { gamma: f64, floor: f64 }

    #[derive(KernelStruct)]
    struct State<'a> {
        pressure: &'a mut f64,
        density: &'a [f64],
        energy: &'a [f64],
        gas: Gas,
    }

    #[kernel]
    fn pressure(i: usize, s: State<'_>) {
        *s.pressure = ((s.gas.gamma - 1.0) * s.density[i] * s.energy[i]).max(s.gas.floor);
    }

    queue.launch(0..n, pressure(StateArgs { pressure: &mut p, density: &rho, energy: &e, gas }))?;
    assert_eq!(p.to_vec()?, [3.0]);
    Ok(())
}

#[kernel]
fn average<T: Float>(i: usize, out: &mut T, x: &[T]) {
    *out = 0.5 as T * (x[i] + x[i + 1]);
}

#[kernel]
fn kick(i: usize, v: &mut f64, ids: &[u64], seed: u64, step: u64) {
    *v += 0.1 * random::normal::<f64>(seed, ids[i], step);
}

#[test]
fn math_on_the_host() {
    #[kernel]
    fn pressure(i: usize, out: &mut f64, density: &[f64], gamma: f64) {
        *out = density[i].powf(gamma) * math::erfc(density[i]);
    }

    let ambient = math::powf(0.125, 1.4); // the bits that a kernel gives
    assert!((ambient - 0.125_f64.powf(1.4)).abs() < 1e-16);
}

fn reducers(world: &World, my_cells: Vec<f64>, owned: usize) -> Result<()> {
    let queue = Runner::from_env(world.placement())?.queue()?;
    let depth = NumArray::from_slice(&queue, &my_cells)?;

    let mut reducer = Reducer::new(&queue)?;
    let (mass, deepest) = reducer.reduce((Sum, Max), .., &depth)?.wait()?;  // this rank's, in one pass

    let total = reducer.total(world, Sum, ..owned, &depth)?;                // the same on any split
    assert!(mass >= deepest && total.is_finite());
    Ok(())
}

fn by_hand(queue: RunQueue, mut x: NumArray<f64>, blocks: usize) -> Result<()> {
    const SOURCE: &str = "";
    let mut scale = RawKernel::new(&queue, Language::Cuda, SOURCE, "scale")?;
    let arguments = [RawArgument::output(&mut x), RawArgument::value(&2.0_f64)];
    // SAFETY: the arguments match, and there is one thread for each element.
    unsafe { scale.launch([blocks], [256], &arguments)? };
    Ok(())
}

fn foreign_array(queue: RunQueue, pointer: u64, their_stream: *mut c_void) -> Result<f64> {
    let ([ny, nx], mut reducer) = ([2, 3], Reducer::new(&queue)?);
    // SAFETY: the pointer holds ny * nx elements, which only this view uses until it is dropped.
    let depth = unsafe { NumArray::<f64>::from_raw(&queue, (pointer, 0), [ny, nx], their_stream)? };
    let mass = reducer.reduce(Sum, .., &depth)?;
    drop(depth);
    mass.wait()
}

fn ghosts(world: &World, owned_ids: Vec<u64>, ghost_ids: Vec<u64>) -> Result<()> {
    let (mut density, mut velocity) = (vec![0.0; 9], vec![Real3::ZERO; 9]);
    let mut ghosts = GhostExchange::new(world, owned_ids, ghost_ids)?;
    loop {
        ghosts.start((&density, &velocity))?;
        // Work on the interior.
        ghosts.finish((&mut density, &mut velocity))?;
    }
}

fn cartesian(world: &World, queue: RunQueue, mut next: NumArray<f64>, [nz, ny, nx]: [usize; 3]) -> Result<()> {
    #[kernel]
    fn smooth(index: [usize; 3], out: &mut f64, u: Grid<f64, 3>) {
        *out = u[index];
    }

    let grid = Cartesian::new(world, [nz, ny, nx], 1, [false, true, true])?;   // halo, periodic sides
    let mut u = NumArray::<f64>::zeros(&queue, grid.shape())?;
    let mut ghosts = grid.ghost_exchange(world)?;
    ghosts.exchange(&mut u)?;
    queue.launch(grid.interior(), smooth(&mut next, &u))?;
    Ok(())
}

fn one_message(run: fn() -> anyhow::Result<()>) -> ExitCode {
    match run() {
        Err(error) if Launcher::is_first_process() => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

fn own_communicator(handle: i32) -> Result<World> {
    // SAFETY: the communicator is live, and the world is dropped before MPI is finalized.
    let world = unsafe { World::from_mpi_communicator(handle) }?;
    Ok(world)
}
