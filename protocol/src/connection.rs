//! One client's conversation with a service, apart from any transport.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::content::ContentMode;
use crate::context::Context;
use crate::jsonrpc::{Code, Error, Frame, Message, Request, excerpt, reply};
use crate::methods::{self, Notify};
use crate::service::Service;

/// Answers one client's messages from a [`Service`].
///
/// It is a function from bytes to bytes whose only memory is the last handshake, so a transport,
/// a recorder or a test drives it the same way.
#[derive(Debug)]
pub struct Connection<S> {
    service: S,
    content: ContentMode,
    /// The terms for requests that state none of their own.
    standing: Context,
}

impl<S: Service> Connection<S> {
    /// A connection on which nothing has been said. It does not insist on a handshake.
    pub fn new(service: S, content: ContentMode) -> Self {
        Self { service, content, standing: Context::WITHOUT_HANDSHAKE }
    }

    /// Answers one message or batch with JSON, unframed. Any bytes are accepted.
    ///
    /// Notifications and responses get no answer.
    pub fn handle(&mut self, message: &[u8]) -> Option<Vec<u8>> {
        self.handle_notifying(message, &mut drop)
    }

    /// [`Self::handle`] for a transport that can send notifications ahead of the answer. Each is
    /// given to `notify` as it arises.
    pub fn handle_notifying(
        &mut self,
        message: &[u8],
        notify: &mut dyn FnMut(Vec<u8>),
    ) -> Option<Vec<u8>> {
        match Frame::parse(message) {
            Frame::Single(message) => self.reply(message, Self::negotiate, notify),
            Frame::Batch(messages) if self.standing.revision.has_batches() => {
                let replies: Vec<_> = messages
                    .into_iter()
                    .filter_map(|message| self.reply(message, Self::admit_to_batch, notify))
                    .collect();
                reply::batch(&replies)
            }
            Frame::Batch(_) => Some(reply::failure(None, &batch_refused())),
        }
    }

    fn reply(
        &mut self,
        message: Message,
        decide_context: fn(&mut Self, &Request) -> Result<Context, Error>,
        notify: Notify,
    ) -> Option<Vec<u8>> {
        match message {
            Message::Request(request) => Some(
                decide_context(self, &request)
                    .and_then(|context| self.serve(&request, context, notify))
                    .unwrap_or_else(|error| reply::failure(Some(request.id), &error)),
            ),
            Message::Unanswered => None,
            Message::Invalid(id, error) => Some(reply::failure(id, &error)),
        }
    }

    /// The context of a request that came by itself, and so may be a handshake.
    fn negotiate(&mut self, request: &Request) -> Result<Context, Error> {
        let Some(agreed) = Context::from_handshake(request) else {
            return Context::of(request, self.standing);
        };
        self.standing = agreed;
        Ok(agreed)
    }

    /// The context of a request that came in a batch.
    fn admit_to_batch(&mut self, request: &Request) -> Result<Context, Error> {
        if request.method == "initialize" {
            return Err(Code::InvalidRequest.because("`initialize` cannot be part of a batch"));
        }
        let context = Context::of(request, self.standing)?;
        if context.revision.has_batches() { Ok(context) } else { Err(batch_refused()) }
    }

    fn serve(
        &mut self,
        request: &Request,
        context: Context,
        notify: Notify,
    ) -> Result<Vec<u8>, Error> {
        // `Service` tells its implementers that they are used again after a panic.
        let dispatch = AssertUnwindSafe(|| {
            methods::dispatch(&mut self.service, request, context, self.content, notify)
                .map(|result| reply::success(request.id, &result))
        });
        catch_unwind(dispatch).unwrap_or_else(|_| {
            // The panic's own text may hold paths or data, so it stays with the panic hook.
            log::error!("a handler panicked: method={}", excerpt(&request.method));
            Err(Code::Internal.because("internal error; the server's log has the details"))
        })
    }
}

fn batch_refused() -> Error {
    Code::InvalidRequest.because("only revision 2025-03-26 has batches")
}
