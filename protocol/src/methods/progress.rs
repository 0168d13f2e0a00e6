//! `notifications/progress`, for a call that asks for them.

use serde::{Deserialize, Serialize};

use crate::jsonrpc::{Request, excerpt};

/// Takes a notification's JSON, to send it ahead of the reply.
pub(crate) type Notify<'a> = &'a mut dyn FnMut(Vec<u8>);

pub(super) struct Progress<'a> {
    token: Option<Token>,
    /// The protocol wants a number that only grows, and a job of several stages has no other.
    sent: u64,
    notify: Notify<'a>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Token {
    Number(serde_json::Number),
    Text(String),
}

#[derive(Serialize)]
struct Notification<'a> {
    jsonrpc: &'static str,
    method: &'static str,
    params: Report<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Report<'a> {
    progress_token: &'a Token,
    progress: u64,
    message: String,
}

impl<'a> Progress<'a> {
    /// A malformed token counts as none.
    pub fn new(request: &Request, notify: Notify<'a>) -> Self {
        #[derive(Deserialize)]
        struct Params {
            #[serde(rename = "_meta")]
            meta: Meta,
        }

        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Meta {
            progress_token: Token,
        }

        let token = request.params_if_valid().map(|params: Params| params.meta.progress_token);
        Self { token, sent: 0, notify }
    }

    pub fn report(&mut self, message: &str) {
        let Some(progress_token) = &self.token else { return };
        self.sent += 1;
        let params = Report { progress_token, progress: self.sent, message: excerpt(message) };
        let notification =
            Notification { jsonrpc: "2.0", method: "notifications/progress", params };
        if let Ok(json) = serde_json::to_vec(&notification) {
            (self.notify)(json);
        }
    }
}
