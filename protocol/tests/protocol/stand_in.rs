//! A service with one tool or resource for each way in which a handler can end.

use hdf_mcp_protocol::{
    Annotations, CallError, Identity, Lifetime, Resource, ResourceContent, ResourceNotFound,
    ResourceTemplate, Service, Tool, ToolOutcome,
};
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

#[derive(Default)]
pub struct StandIn {
    calls: usize,
}

impl Service for StandIn {
    fn identity(&self) -> Identity {
        Identity { name: "stand-in", title: "Stand-in", version: "1.2.3", instructions: "Try it." }
    }

    fn tools(&self) -> Vec<Tool> {
        let echo = Tool {
            name: "echo",
            title: "Echo",
            description: "Returns its arguments.",
            input_schema: json!({"type": "object"}),
            output_schema: Some(json!({"type": "object"})),
            annotations: Annotations {
                read_only: true,
                destructive: false,
                idempotent: true,
                open_world: false,
            },
        };
        let others = ["pretty", "null", "refuse", "break", "panic"].map(|name| Tool {
            name,
            output_schema: None,
            ..echo.clone()
        });
        [echo].into_iter().chain(others).collect()
    }

    fn call_tool(
        &mut self,
        name: &str,
        arguments: Map<String, Value>,
        _progress: &mut dyn FnMut(&str),
    ) -> Result<ToolOutcome, CallError> {
        self.calls += 1;
        let arguments = Value::Object(arguments);
        let payload = match name {
            "echo" => arguments.to_string(),
            "pretty" => format!("{arguments:#}").replace('\n', "\r\n"),
            "null" => "null".to_owned(),
            "refuse" => return Ok(ToolOutcome::Failure { text: "ask nicely".to_owned() }),
            "break" => return Err(CallError::Internal(format!("broke on {arguments}"))),
            "panic" => panic!("a private detail"),
            _ => return Err(CallError::UnknownTool),
        };
        let payload = RawValue::from_string(payload).unwrap();
        Ok(ToolOutcome::Success { payload, gist: "the gist".to_owned() })
    }

    fn resources(&self) -> Vec<Resource> {
        vec![Resource {
            uri: "test://greeting".to_owned(),
            name: "greeting".to_owned(),
            description: "A fixed text.".to_owned(),
            mime_type: "text/plain",
        }]
    }

    fn resource_templates(&self) -> Vec<ResourceTemplate> {
        vec![ResourceTemplate {
            uri_template: "test://{name}",
            name: "any",
            description: "A text by name.",
            mime_type: "text/plain",
        }]
    }

    fn read_resource(&mut self, uri: &str) -> Result<ResourceContent, ResourceNotFound> {
        let (text, lifetime) = match uri {
            "test://greeting" => ("hello".to_owned(), Lifetime::Fixed),
            "test://calls" => (self.calls.to_string(), Lifetime::Volatile),
            "test://panic" => panic!("a private detail"),
            _ => {
                let available = vec!["greeting".to_owned()];
                return Err(ResourceNotFound { reason: format!("no {uri}"), available });
            }
        };
        Ok(ResourceContent { mime_type: "text/plain", text, lifetime })
    }
}
