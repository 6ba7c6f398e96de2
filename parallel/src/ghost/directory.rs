//! Finds the owner of each ghost.
//!
//! Each id has a home rank that anyone can work out. Owners register their ids there, and the
//! ranks that need an id ask there, so no rank holds much more than its share of the ids.

use isofold_core::internal::invalid;
use isofold_core::{Min, Pod, Result};

use super::side::{Side, group_by_rank};
use crate::call::RankCall;
use crate::tuning::DIRECTORY_RUN;
use crate::{PerRank, World};

/// An item's global id and local position.
type PlacedId = (u64, usize);

/// Collective. Gives the side that sends and the side that receives.
pub(super) fn connect(
    world: &World,
    call: RankCall,
    owned: Vec<PlacedId>,
    ghosts: Vec<PlacedId>,
) -> Result<(Side, Side)> {
    agree(world, call, check_positions(world.rank(), &owned, &ghosts))?;
    let size = world.size();

    let (owned, counts) = group_by_rank(owned, size, |(id, _)| home(id, size));
    let registered = deliver(
        world,
        call,
        owned.into_iter().map(|(id, position)| [id, position as u64]),
        &counts,
    )?;
    let (ghosts, counts) = group_by_rank(ghosts, size, |(id, _)| home(id, size));
    let questions = deliver(world, call, ghosts.iter().map(|&(id, _)| id), &counts)?;

    let answers = agree(world, call, answer(registered, &questions))?;
    let counts: Vec<usize> = questions.iter().map(<[_]>::len).collect();
    let answers = deliver(world, call, answers, &counts)?;

    // In the order of the owner's memory, which is then read nearly in sequence.
    let mut wanted: Vec<_> = answers
        .into_values()
        .into_iter()
        .zip(ghosts)
        .map(|(source, (_, position))| (source, position))
        .collect();
    wanted.sort_unstable();
    let mut counts = vec![0; size];
    wanted.iter().for_each(|&([owner, _], _)| counts[owner] += 1);
    let orders = deliver(world, call, wanted.iter().map(|&([_, source], _)| source), &counts)?;

    let sends = Side::new(orders.values().to_vec(), orders.iter().map(<[_]>::len));
    let receives = Side::new(wanted.into_iter().map(|(_, position)| position).collect(), counts);
    Ok((sends, receives))
}

fn check_positions(rank: usize, owned: &[PlacedId], ghosts: &[PlacedId]) -> Result<(), String> {
    let mut taken: Vec<usize> = ghosts.iter().map(|&(_, position)| position).collect();
    taken.sort_unstable();
    if let Some(pair) = taken.windows(2).find(|pair| pair[0] == pair[1]) {
        return Err(format!("on rank {rank}, two ghosts have position {}", pair[0]));
    }
    match owned.iter().find(|(_, position)| taken.binary_search(position).is_ok()) {
        Some((id, position)) => Err(format!(
            "on rank {rank}, a ghost and the owned id {id} both have position {position}"
        )),
        None => Ok(()),
    }
}

fn home(id: u64, size: usize) -> usize {
    // Fibonacci hashing, scaled to the ranks by its high bits.
    let hash = (id / DIRECTORY_RUN).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((u128::from(hash) * size as u128) >> 64) as usize
}

fn deliver<T: Pod>(
    world: &World,
    call: RankCall,
    values: impl IntoIterator<Item = T>,
    counts: &[usize],
) -> Result<PerRank<T>> {
    world.all_to_all_variable_as(call, values.into_iter().collect(), counts)?.wait()
}

/// The owner and its position for each question, or what is wrong with the ids.
fn answer(
    registered: PerRank<[u64; 2]>,
    questions: &PerRank<u64>,
) -> Result<Vec<[usize; 2]>, String> {
    let mut directory = Vec::with_capacity(registered.values().len());
    for (owner, items) in registered.iter().enumerate() {
        directory.extend(items.iter().map(|&[id, position]| (id, [owner, position as usize])));
    }
    drop(registered);
    directory.sort_unstable();
    if let Some([(id, [first, _]), (_, [second, _])]) =
        directory.windows(2).find(|pair| pair[0].0 == pair[1].0)
    {
        return Err(format!("id {id} is owned twice, by rank {first} and by rank {second}"));
    }

    let asked =
        questions.iter().enumerate().flat_map(|(asker, ids)| ids.iter().map(move |id| (asker, id)));
    asked
        .map(|(asker, id)| match directory.binary_search_by_key(id, |&(id, _)| id) {
            Ok(found) => Ok(directory[found].1),
            Err(_) => Err(format!("rank {asker} needs id {id}, which no rank owns")),
        })
        .collect()
}

/// Fails on every rank with the lowest rank's problem, if any has one.
fn agree<T>(world: &World, call: RankCall, outcome: Result<T, String>) -> Result<T> {
    let mine = if outcome.is_err() { world.rank() } else { world.size() };
    let first = world.all_reduce_as(call, Min, vec![mine])?.wait()?[0];
    let problem = match outcome {
        Ok(result) if first == world.size() => return Ok(result),
        Err(problem) if first == mine => problem,
        _ => String::new(),
    };
    let counts = vec![problem.len(); world.size()];
    let heard = deliver(world, call, problem.repeat(world.size()).into_bytes(), &counts)?;
    let problem = String::from_utf8_lossy(heard.values());
    Err(invalid(format!("{} at {}: {problem}", call.name(), call.site())))
}
