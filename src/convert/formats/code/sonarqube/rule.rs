//! What a response says of the rules, if it was asked to.

use hashbrown::HashMap;
use serde::Deserialize;

use crate::convert::ConvertError;
use crate::convert::build::{first_of, joined, strip_markup};
use crate::convert::converter::read;
use crate::input::json::Node;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Rule<'a> {
    pub name: Option<&'a str>,
    pub lang: Option<&'a str>,
    md_desc: Option<&'a str>,
    html_desc: Option<&'a str>,
    description_sections: Vec<Passage<'a>>,
    tags: Vec<&'a str>,
    sys_tags: Vec<&'a str>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Passage<'a> {
    key: &'a str,
    content: &'a str,
}

impl<'a> Rule<'a> {
    /// The API lists them, and report tools put them in an object under their keys.
    pub fn all_in(response: Node<'a>) -> Result<HashMap<&'a str, Self>, ConvertError> {
        let listed = response.list("rules").filter_map(|rule| Some((rule.str("key")?, rule)));
        let keyed = response.get("rules").into_iter().flat_map(Node::members);
        listed.chain(keyed).map(|(key, rule)| Ok((key, read(rule)?))).collect()
    }

    pub fn description(&self) -> String {
        let sections = || self.description_sections.iter();
        let cause = sections().find(|it| it.key == "root_cause").map(|it| it.content);
        match first_of([self.md_desc, self.html_desc, cause]) {
            Some(text) => strip_markup(text),
            None => strip_markup(&joined(sections().map(|it| Some(it.content)), " ")),
        }
    }

    pub fn tags(&self) -> impl Iterator<Item = &'a str> {
        self.tags.iter().chain(&self.sys_tags).copied()
    }

    /// All of the description, with its markup and so with its links.
    pub fn prose(&self) -> impl Iterator<Item = &'a str> {
        let sections = self.description_sections.iter().map(|section| section.content);
        self.md_desc.into_iter().chain(self.html_desc).chain(sections)
    }

    /// The numbers of the categories of the 2017 Top 10 that the description links to.
    pub fn owasp_numbers(&self) -> impl Iterator<Item = &'a str> {
        let links = self.prose().flat_map(|text| {
            text.split("/2017/A").skip(1).chain(text.split("Top_10-2017_A").skip(1))
        });
        links.filter_map(|rest| rest.split(|c: char| !c.is_ascii_digit()).next())
    }
}
