//! The `isofold` command: device queries, and checksums of fields that do not depend on the split.

mod check;
mod devices;
mod output;
mod reduce;
mod replace;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use isofold::Launcher;

#[derive(Parser)]
#[command(name = "isofold", version)]
#[command(
    about = "Device queries, and checksums that are the same on any threads, device and ranks"
)]
enum Command {
    /// List the devices, and why a back end has none
    Devices {
        /// Print every key of every device as JSON
        #[arg(long)]
        json: bool,
    },
    /// Print one property of a device
    Info {
        /// host, opencl:N or cuda:N
        device: String,
        /// vendor, name, platform_version, driver_version, extensions, image_support,
        /// image2d_max_width, image2d_max_height, or another key of `devices --json`
        #[arg(default_value = "name")]
        key: String,
    },
    /// Test that a device gives the host's bits, and time its exact sum
    Check {
        /// host, opencl:N or cuda:N [default: ISOFOLD_DEVICE, or every device]
        device: Option<String>,
    },
    /// Print the correctly rounded sum, the minimum and the maximum of a NumPy array, or save
    /// its sums along some axes
    Reduce(reduce::Options),
}

fn run(command: Command) -> Result<ExitCode> {
    let text = match command {
        Command::Devices { json: false } => devices::table(),
        Command::Devices { json: true } => devices::json(),
        Command::Info { device, key } => devices::info(&device, &key)?,
        Command::Check { device } => return check::run(device.as_deref()),
        Command::Reduce(options) => return reduce::run(&options),
    };
    output::print(&text)?;
    Ok(ExitCode::SUCCESS)
}

fn main() -> ExitCode {
    // Every process under a launcher meets a bad flag or a refused launch. The first reports it and
    // fails the job. If another failed sooner, the launcher could kill the first before it printed.
    let command = match Command::try_parse() {
        Ok(command) => command,
        Err(usage) if Launcher::is_first_process() => usage.exit(),
        Err(_) => return ExitCode::SUCCESS,
    };
    let is_collective = matches!(command, Command::Reduce(_));
    run(command).unwrap_or_else(|error| {
        if is_collective && !Launcher::is_first_process() {
            return ExitCode::SUCCESS;
        }
        output::print_error(&error);
        ExitCode::FAILURE
    })
}
