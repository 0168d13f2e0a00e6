//! `--amendments`, `--expires` and `--product`, for the commands that apply amendments in memory.

use super::CliError;
use super::expiry::Expiry;
use super::shell::Shell;
use crate::base::time::Timestamp;
use crate::ops::Notice;
use crate::ops::amending::Amendments;
use crate::ops::search::Sources;
use crate::ops::sources::NamedSource;
use crate::ops::subject::Subject;

#[derive(clap::Args)]
pub struct AmendmentsFlags {
    /// Amendments, attestations or VEX to apply in memory; may be repeated
    #[arg(long, value_name = "PATH")]
    pub amendments: Vec<String>,

    /// Until when VEX statements hold: a date, or a period such as 90d [default: a year from each]
    #[arg(long, value_name = "WHEN", requires = "amendments")]
    expires: Option<Expiry>,
}

// It is apart from the others because `hdf export` has a `--product` of its own.
#[derive(clap::Args)]
pub struct ProductFlag {
    /// For VEX, the product that every scan is of: a purl, a CPE, an image or <name>@<version>
    #[arg(long, value_name = "PRODUCT", requires = "amendments", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    product: Option<String>,
}

impl ProductFlag {
    pub fn stated_in<'a>(&'a self, sources: Sources<'a>) -> Sources<'a> {
        let amendments = Amendments { product: self.product.as_deref(), ..sources.amendments };
        Sources { amendments, ..sources }
    }
}

impl AmendmentsFlags {
    pub fn request(&self, now: Timestamp) -> Amendments<'_> {
        Amendments {
            sources: self.amendments.iter().map(|path| NamedSource::of_path(path)).collect(),
            vex_expiry: self.expires.map(|expiry| expiry.time(now)),
            product: None,
        }
    }

    pub fn about<'a>(&'a self, product: &'a ProductFlag, now: Timestamp) -> Amendments<'a> {
        Amendments { product: product.product.as_deref(), ..self.request(now) }
    }

    pub fn apply_to(
        &self,
        subject: &mut Subject,
        product: &ProductFlag,
        shell: &Shell,
    ) -> Result<Vec<Notice>, CliError> {
        Ok(subject.amend(&shell.files, &self.about(product, shell.now()))?)
    }
}
