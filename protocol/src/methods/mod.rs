//! The MCP methods: which exist in each era, and what each returns.

mod lifecycle;
mod modern;
mod progress;
mod resources;
mod tools;

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use self::modern::ModernMembers;
pub(crate) use self::progress::Notify;
use crate::content::ContentMode;
use crate::context::Context;
use crate::jsonrpc::{Code, Error, Request, excerpt};
use crate::revision::Era::{Legacy, Modern};
use crate::service::{Lifetime, Resource, ResourceTemplate, Service, Tool};

/// The `result` of a reply.
#[derive(Serialize)]
pub(crate) struct MethodResult {
    #[serde(flatten)]
    answer: Answer,
    #[serde(flatten)]
    modern: Option<ModernMembers>,
}

/// The members of a result that are the same in both eras.
#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum Answer {
    Empty {},
    Handshake(lifecycle::Handshake),
    Discovery(lifecycle::Discovery),
    Tools { tools: Vec<Tool> },
    Call(tools::CallResult),
    Resources { resources: Vec<Resource> },
    Templates { resource_templates: Vec<ResourceTemplate> },
    Read(resources::ReadResult),
    Prompts { prompts: [(); 0] },
}

impl Answer {
    /// How long the answer may be reused, for the methods whose modern results have to say.
    fn lifetime(&self) -> Option<Lifetime> {
        match self {
            Self::Empty {} | Self::Handshake(_) | Self::Call(_) => None,
            Self::Read(read) => Some(read.lifetime),
            Self::Discovery(_)
            | Self::Tools { .. }
            | Self::Resources { .. }
            | Self::Templates { .. }
            | Self::Prompts { .. } => Some(Lifetime::Fixed),
        }
    }
}

pub(crate) fn dispatch(
    service: &mut impl Service,
    request: &Request,
    context: Context,
    mode: ContentMode,
    notify: Notify,
) -> Result<MethodResult, Error> {
    let era = context.revision.era();
    let delivery = mode.delivery(context.revision, context.client);
    let answer = match (&*request.method, era) {
        ("initialize", Legacy) => Answer::Handshake(lifecycle::initialize(service, request)?),
        ("server/discover", Modern) => Answer::Discovery(lifecycle::discover(service)),
        ("tools/list", _) => {
            only_page(request, Answer::Tools { tools: tools::list(service, delivery) })?
        }
        ("tools/call", _) => Answer::Call(tools::call(service, request, delivery, notify)?),
        ("resources/list", _) => {
            only_page(request, Answer::Resources { resources: service.resources() })?
        }
        ("resources/templates/list", _) => only_page(
            request,
            Answer::Templates { resource_templates: service.resource_templates() },
        )?,
        ("resources/read", _) => Answer::Read(resources::read(service, request, era)?),
        // We declare neither prompts nor logging, but some clients ask anyway and fail on an error.
        ("prompts/list", Legacy) => only_page(request, Answer::Prompts { prompts: [] })?,
        ("ping" | "logging/setLevel", Legacy) => Answer::Empty {},
        (method, _) => {
            let (revision, method) = (context.revision.name(), excerpt(method));
            let reason = format!("method not found in revision {revision}: {method}");
            return Err(Code::MethodNotFound.because(reason));
        }
    };
    let modern = (era == Modern).then(|| ModernMembers::new(service.identity(), answer.lifetime()));
    Ok(MethodResult { answer, modern })
}

/// Every list fits one page, so no cursor can have come from us.
fn only_page(request: &Request, list: Answer) -> Result<Answer, Error> {
    #[derive(Deserialize)]
    struct Params<'a> {
        cursor: Option<Cow<'a, str>>,
    }

    let params: Params = request.params("`cursor` must be a string")?;
    match params.cursor.as_deref() {
        None | Some("") => Ok(list),
        Some(_) => Err(Code::InvalidParams.because("unknown cursor: the list has only one page")),
    }
}
