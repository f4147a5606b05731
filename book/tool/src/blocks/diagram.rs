//! Drawings in ASCII, as SVG inside the page, where they take the theme's colours.

use anyhow::{Context, Result};
use maud::{PreEscaped, html};

use super::Page;
use crate::files;

pub fn draw(page: &mut Page, name: &str) -> Result<String> {
    let text = files::read(&page.sources.root.join(format!("book/diagrams/{name}.bob")))?;
    let (description, art) = text.split_once('\n').context("nothing follows the description")?;
    let svg = page.cache.get(("diagram", art), || svg(art.trim_matches('\n')))?;
    let figure = html! { figure.diagram role="img" aria-label=(description) { (PreEscaped(svg)) } };
    Ok(figure.into_string())
}

/// On one line, since a blank one would end the HTML. The styles are in `theme/diagram.css`.
#[cfg(feature = "diagrams")]
fn svg(art: &str) -> Result<String> {
    let settings =
        svgbob::Settings { include_styles: false, include_backdrop: false, ..Default::default() };
    let svg = svgbob::to_svg_with_settings(art, &settings);
    let svg: String = svg.lines().map(str::trim).collect();
    // With a `viewBox` it can shrink to fit a narrow screen.
    let size = regex::Regex::new(r#"width="([\d.]+)" height="([\d.]+)""#)?;
    Ok(size.replace(&svg, r#"$0 viewBox="0 0 $1 $2""#).into_owned())
}

#[cfg(not(feature = "diagrams"))]
fn svg(_: &str) -> Result<String> {
    anyhow::bail!("this needs the feature `diagrams`, which `cargo book` turns on")
}
