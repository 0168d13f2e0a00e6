//! JSON pointers (RFC 6901).

use super::Node;

#[derive(Debug, Clone)]
pub struct Pointer(Vec<String>);

impl Pointer {
    /// The first `/` may be left out.
    pub fn parse(text: &str) -> Self {
        let steps = text.strip_prefix('/').unwrap_or(text).split('/').filter(|_| !text.is_empty());
        Self(steps.map(|step| step.replace("~1", "/").replace("~0", "~")).collect())
    }

    /// The value pointed at, or else the last one on the way that exists.
    pub fn follow<'a>(&self, root: Node<'a>) -> Result<Node<'a>, Node<'a>> {
        self.0.iter().try_fold(root, |node, step| {
            node.get(step).or_else(|| node.elements().nth(step.parse().ok()?)).ok_or(node)
        })
    }
}
