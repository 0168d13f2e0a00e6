//! `resources/read`.

use serde::{Deserialize, Serialize};

use crate::jsonrpc::{Code, Error, Request, excerpt};
use crate::revision::Era;
use crate::service::{Lifetime, ResourceContent, ResourceNotFound, Service};

#[derive(Serialize)]
pub(super) struct ReadResult {
    contents: [TextContents; 1],
    #[serde(skip)]
    pub lifetime: Lifetime,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct TextContents {
    uri: String,
    mime_type: &'static str,
    text: String,
}

pub(super) fn read(
    service: &mut impl Service,
    request: &Request,
    era: Era,
) -> Result<ReadResult, Error> {
    #[derive(Deserialize)]
    struct Params {
        uri: String,
    }

    let Params { uri } = request.params("`uri` must be a string")?;
    let ResourceContent { mime_type, text, lifetime } =
        service.read_resource(&uri).map_err(|cause| not_found(&uri, cause, era))?;
    Ok(ReadResult { contents: [TextContents { uri, mime_type, text }], lifetime })
}

fn not_found(uri: &str, cause: ResourceNotFound, era: Era) -> Error {
    #[derive(Serialize)]
    struct Data {
        uri: String,
        reason: String,
        available: Vec<String>,
    }

    let code = match era {
        Era::Legacy => Code::LegacyResourceNotFound,
        Era::Modern => Code::InvalidParams,
    };
    let reason = excerpt(&cause.reason);
    code.because(format!("resource not found: {reason}")).with_data(&Data {
        uri: excerpt(uri),
        reason,
        available: cause.available,
    })
}
