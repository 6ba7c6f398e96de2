//! Draws the peers' table, with a panel for each kind of data.

use anyhow::Result;
use isofold_bench::fields::POWERS;
use plotters::prelude::*;

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 5] = [
    RGBColor(0, 114, 178),
    RGBColor(86, 180, 233),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(153, 153, 153),
];

/// Each panel has a title, and for each size a ratio for each of the `names`.
pub(crate) fn write(names: &[&str], panels: &[(&str, Vec<Vec<f64>>)]) -> Result<()> {
    // Beside the tables, in the `bench` folder of the target folder.
    let folder = std::env::current_exe()?.ancestors().nth(2).unwrap_or(".".as_ref()).join("bench");
    std::fs::create_dir_all(&folder)?;
    let path = folder.join("sums.svg");
    let page = SVGBackend::new(&path, (900, 640)).into_drawing_area();
    page.fill(&WHITE)?;
    for (number, (area, (title, rows))) in page.split_evenly((2, 2)).iter().zip(panels).enumerate()
    {
        let mut chart = ChartBuilder::on(area)
            .caption(title, ("sans-serif", 20))
            .margin(14)
            .x_label_area_size(38)
            .y_label_area_size(66)
            .build_cartesian_2d(POWERS[0]..POWERS[POWERS.len() - 1], (0.4..2000.0).log_scale())?;
        (chart.configure_mesh())
            .light_line_style(TRANSPARENT)
            .label_style(("sans-serif", 15))
            .x_label_formatter(&|power| format!("1e{power}"))
            .y_label_formatter(&|ratio| format!("{ratio}×"))
            .x_desc("terms")
            .y_desc("time over a plain SIMD sum")
            .draw()?;
        for (column, (&name, colour)) in names.iter().zip(COLOURS).enumerate() {
            let points = POWERS.into_iter().zip(rows).map(|(power, row)| (power, row[column]));
            let stroke = colour.stroke_width(2);
            let line = chart.draw_series(LineSeries::new(points, stroke))?;
            line.label(name).legend(move |(x, y)| PathElement::new([(x, y), (x + 18, y)], stroke));
        }
        if number == 0 {
            (chart.configure_series_labels())
                .position(SeriesLabelPosition::UpperRight)
                .label_font(("sans-serif", 15))
                .background_style(WHITE)
                .draw()?;
        }
    }
    page.present()?;
    println!("\n![Time over the plain loop](sums.svg)");
    Ok(())
}
