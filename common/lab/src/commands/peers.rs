//! `gmp compare --peers`: stage 4 beside other runtimes.

use anyhow::{Result, bail};

use super::json_with_tables;
use crate::catalog::{self, Subject};
use crate::comparison::Conditions;
use crate::peers;

/// Sums of the largest workload's numbers still fit in 64 bits.
const MAX_SCALE: usize = 1_000;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Compare stage 4 with Go, tokio, may and OS threads instead; this needs the checkout
    ///
    /// All run with their default settings, and no report is written. One more NAME, `http`, puts
    /// the HTTP example under wrk.
    #[arg(long, conflicts_with = "out")]
    pub peers: bool,
    /// With --peers, time the API call by call against Go: the wide workloads of `gmp list`
    #[arg(long, requires = "peers")]
    wide: bool,
    /// With --peers, multiply the size of every workload whose cost is linear in it
    #[arg(long, value_name = "N", default_value = "1", requires = "peers")]
    #[arg(value_parser = catalog::parse_count::<MAX_SCALE>, allow_negative_numbers = true)]
    scale: usize,
}

impl Args {
    pub fn execute(
        &self,
        named: &[Subject],
        conditions: Conditions,
        as_json: bool,
    ) -> Result<String> {
        let conditions = Conditions { fewer_if_slow: false, godebug: None, ..conditions };
        let results = peers::compare(&self.chosen(named), conditions, self.scale as u64)?;
        if as_json {
            return json_with_tables(&results, &results.tables(), &results.remarks());
        }
        Ok(results.to_string())
    }

    /// Each subject once, in the order of the tables.
    fn chosen(&self, named: &[Subject]) -> Vec<Subject> {
        let wanted = |subject: &Subject| {
            let is_wide = subject.is_among(Subject::wide());
            let by_default =
                named.is_empty() && !self.wide && subject.is_among(Subject::usual_twins());
            by_default || self.wide && is_wide || subject.is_among(named.iter().copied())
        };
        Subject::with_twins().filter(wanted).collect()
    }
}

/// The four stages are not compared on everything that has a twin.
pub fn refuse_their_subjects(named: &[Subject]) -> Result<()> {
    match named.iter().find(|subject| !subject.is_among(Subject::measurable())) {
        Some(subject) => bail!("{} is compared only with --peers", subject.name()),
        None => Ok(()),
    }
}
