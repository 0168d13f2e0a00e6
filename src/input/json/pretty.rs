//! Indented JSON straight from a tree, byte for byte as `serde_json` would write it.

use std::io::{self, Write};

use wide::u8x16;

use super::{Kind, Node};

/// How much is gathered for one write.
const BUFFER_BYTES: usize = 64 << 10;

impl Node<'_> {
    /// The value as JSON indented by two spaces.
    pub fn to_pretty(self) -> String {
        let mut printer = Printer { text: Vec::with_capacity(1024), out: None };
        // Without a writer nothing can fail, and the pieces are whole characters.
        printer
            .value(self, 0)
            .ok()
            .and_then(|()| String::from_utf8(printer.text).ok())
            .unwrap_or_default()
    }

    pub fn write_pretty(self, out: &mut dyn Write) -> io::Result<()> {
        let mut printer = Printer { text: Vec::with_capacity(2 * BUFFER_BYTES), out: Some(out) };
        printer.value(self, 0)?;
        printer.pass_on(0)
    }
}

struct Printer<'a> {
    text: Vec<u8>,
    out: Option<&'a mut dyn Write>,
}

impl Printer<'_> {
    fn value(&mut self, node: Node<'_>, depth: usize) -> io::Result<()> {
        let word = match node.kind() {
            Kind::String => {
                quote(node.as_str().unwrap_or_default(), &mut self.text);
                return self.pass_on(BUFFER_BYTES);
            }
            Kind::Null => "null",
            Kind::Bool if node.as_bool() == Some(true) => "true",
            Kind::Bool => "false",
            Kind::Number => node.number_text().unwrap_or_default(),
            Kind::Array if !node.has_children() => "[]",
            Kind::Object if !node.has_children() => "{}",
            Kind::Array => {
                let mut lead = b'[';
                for element in node.elements() {
                    self.text.push(std::mem::replace(&mut lead, b','));
                    self.new_line(depth + 1);
                    self.value(element, depth + 1)?;
                }
                self.new_line(depth);
                "]"
            }
            Kind::Object => {
                let mut lead = b'{';
                for (name, value) in node.members() {
                    self.text.push(std::mem::replace(&mut lead, b','));
                    self.new_line(depth + 1);
                    quote(name, &mut self.text);
                    self.text.extend_from_slice(b": ");
                    self.value(value, depth + 1)?;
                }
                self.new_line(depth);
                "}"
            }
        };
        self.text.extend_from_slice(word.as_bytes());
        self.pass_on(BUFFER_BYTES)
    }

    fn new_line(&mut self, depth: usize) {
        self.text.push(b'\n');
        self.text.resize(self.text.len() + 2 * depth, b' ');
    }

    /// Hands the text to the writer, if there is one and at least this much.
    #[inline]
    fn pass_on(&mut self, least: usize) -> io::Result<()> {
        if self.text.len() >= least
            && let Some(out) = &mut self.out
        {
            out.write_all(&self.text)?;
            self.text.clear();
        }
        Ok(())
    }
}

fn quote(text: &str, out: &mut Vec<u8>) {
    let needs_escape = |byte: &u8| matches!(byte, ..0x20 | b'"' | b'\\');
    let mut rest = text.as_bytes();
    out.push(b'"');
    loop {
        // Copying all 16 bytes and taking some back is quicker than copying a number that varies.
        let (plain, looked_at) = if let Some(&bytes) = rest.first_chunk::<16>() {
            let all = u8x16::from_array(bytes);
            let is = |byte| all.simd_eq(u8x16::splat(byte));
            let special =
                is(b'"') | is(b'\\') | (all & u8x16::splat(0xE0)).simd_eq(u8x16::splat(0));
            let plain = (special.to_bitmask() | 1 << 16).trailing_zeros() as usize;
            out.extend_from_slice(&bytes);
            out.truncate(out.len() - 16 + plain);
            (plain, 16)
        } else {
            let plain = rest.iter().position(needs_escape).unwrap_or(rest.len());
            out.extend_from_slice(&rest[..plain]);
            (plain, rest.len())
        };
        if plain < looked_at {
            escape(rest[plain], out);
            rest = &rest[plain + 1..];
        } else if plain == rest.len() {
            return out.push(b'"');
        } else {
            rest = &rest[plain..];
        }
    }
}

#[inline]
fn escape(byte: u8, out: &mut Vec<u8>) {
    let letter = match byte {
        b'"' | b'\\' => byte,
        b'\n' => b'n',
        b'\r' => b'r',
        b'\t' => b't',
        0x08 => b'b',
        0x0C => b'f',
        _ => return out.extend_from_slice(format!("\\u{byte:04x}").as_bytes()),
    };
    out.extend_from_slice(&[b'\\', letter]);
}
