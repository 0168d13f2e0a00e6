//! The one packer: it cuts a reply's lists into pages that each stay under the ceiling.
//!
//! Pages are filled in order and worked out afresh for each call, so there is no cursor to keep. A
//! row is measured once, and rows after the page that was asked for are, but for a few, never built.

use serde::Serialize;
use serde_json::value::RawValue;

use super::shorten::shorten;
use super::{Ceiling, Notices, size_of_json};
use crate::base::text::counted;

/// A row's JSON.
pub type Row = Box<RawValue>;

/// Room kept for the paging notice without its advice, for `truncated` and `nextPage`, and for the
/// digits of any count of rows.
const PAGING_RESERVE: usize = 330;

/// A list is repeated on every page only if that leaves the others this many bytes.
const LEAST_ROOM: usize = 2_400;

/// Up to this many later rows are measured to count the pages. With more, the count is an estimate.
pub const MAX_LOOK_AHEAD: usize = 256;

/// Rows that are built only when they are needed.
pub trait Rows {
    fn count(&self) -> usize;

    /// How many of the first can be written. They have to outlast the page that is asked for.
    fn at_hand(&self) -> usize {
        self.count()
    }

    fn write(&self, index: usize, json: &mut Vec<u8>) -> serde_json::Result<()>;
}

impl<T: Serialize> Rows for Vec<T> {
    fn count(&self) -> usize {
        self.len()
    }

    fn write(&self, index: usize, json: &mut Vec<u8>) -> serde_json::Result<()> {
        serde_json::to_writer(json, &self[index])
    }
}

/// A list of `count` rows, of which only the first have been kept.
pub struct FirstRows<'a> {
    pub first: &'a [serde_json::Result<Row>],
    pub count: usize,
}

impl Rows for FirstRows<'_> {
    fn count(&self) -> usize {
        self.count
    }

    fn at_hand(&self) -> usize {
        self.first.len()
    }

    fn write(&self, index: usize, json: &mut Vec<u8>) -> serde_json::Result<()> {
        let row = self.first[index].as_ref().map_err(serde::ser::Error::custom)?;
        json.extend_from_slice(row.get().as_bytes());
        Ok(())
    }
}

/// `count` rows, each built from its index.
pub fn rows<T: Serialize>(count: usize, build: impl Fn(usize) -> T) -> impl Rows {
    struct Built<F>(usize, F);

    impl<T: Serialize, F: Fn(usize) -> T> Rows for Built<F> {
        fn count(&self) -> usize {
            self.0
        }

        fn write(&self, index: usize, json: &mut Vec<u8>) -> serde_json::Result<()> {
            serde_json::to_writer(json, &self.1(index))
        }
    }
    Built(count, build)
}

/// One of a reply's lists.
#[derive(Clone, Copy)]
pub enum List<'a> {
    /// Paged, after the lists before it.
    Paged(&'a dyn Rows),
    /// Whole on every page while it is small; otherwise paged like the others.
    Repeated(&'a dyn Rows),
}

/// What goes on one page.
pub struct Page<L = Vec<Vec<Row>>> {
    /// The rows of each list, in the order in which the lists were given.
    pub lists: L,
    pub paging: Paging,
}

/// The members by which every reply says that there is more. Flatten it into the reply.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Paging {
    /// This page is not the whole answer. Only `nextPage` says whether to go on.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    truncated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_page: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<String>,
}

impl Paging {
    /// Puts these before the notice. They have to fit in [`Packer::spare`].
    pub fn lead_with(&mut self, notices: &Notices) {
        self.notice = notices.finish(self.notice.as_deref().unwrap_or_default());
    }
}

pub struct Packer<'a> {
    pub ceiling: Ceiling,
    /// Counted from 0.
    pub page: i64,
    /// What the rows are, in the plural.
    pub noun: &'a str,
    /// A sentence on how to need fewer pages, or nothing.
    pub advice: &'a str,
    pub notices: Notices,
    /// The tool has already left rows out, and says so in `notices`.
    pub capped: bool,
    /// Bytes to leave free, for what the tool adds to the packed reply.
    pub spare: usize,
}

impl<'a> Packer<'a> {
    pub fn new(ceiling: Ceiling, page: i64, noun: &'a str, notices: Notices) -> Self {
        Self { ceiling, page, noun, advice: "", notices, capped: false, spare: 0 }
    }

    /// [`Self::pack_any`] for a fixed number of lists.
    pub fn pack<const N: usize, R: Serialize>(
        &self,
        lists: [List<'_>; N],
        reply: impl Fn(Page<[Vec<Row>; N]>) -> R,
    ) -> serde_json::Result<R> {
        self.pack_any(&lists, |Page { lists, paging }| {
            let mut lists = lists.into_iter();
            reply(Page { lists: std::array::from_fn(|_| lists.next().unwrap_or_default()), paging })
        })
    }

    /// The reply that holds the page asked for. `reply` is also called to measure what surrounds the rows.
    pub fn pack_any<R: Serialize>(
        &self,
        lists: &[List<'_>],
        reply: impl Fn(Page) -> R,
    ) -> serde_json::Result<R> {
        let stand_ins = vec![vec![RawValue::from_string("0".to_owned())?]; lists.len()];
        let paging = Paging { notice: self.notices.finish(self.advice), ..Paging::default() };
        let surroundings = size_of_json(&reply(Page { lists: stand_ins, paging })) + PAGING_RESERVE;
        let mut room = self.ceiling.bytes().saturating_sub(surroundings + self.spare);

        let mut filled = vec![Vec::new(); lists.len()];
        let mut paged = Vec::new();
        for (position, &list) in lists.iter().enumerate() {
            let (List::Paged(rows) | List::Repeated(rows)) = list;
            let whole = if let List::Repeated(_) = list {
                whole_within(rows, room.saturating_sub(LEAST_ROOM))?
            } else {
                None
            };
            match whole {
                Some(whole) => {
                    room -= whole.iter().map(|row| row.get().len() + 1).sum::<usize>();
                    filled[position] = whole;
                }
                None => paged.push((position, rows)),
            }
        }
        let walk = Walk::to_page(usize::try_from(self.page).ok(), &paged, room, &mut filled)?;
        Ok(reply(Page { lists: filled, paging: self.paging(&walk) }))
    }

    fn paging(&self, walk: &Walk) -> Paging {
        let Walk { shown, total, pages, .. } = *walk;
        let Self { noun, advice, .. } = self;
        let page = usize::try_from(self.page).ok().filter(|&page| page < pages);
        let next_page = page.map(|page| page + 1).filter(|&next| next < pages);
        let about = if walk.is_estimate { "about " } else { "" };
        let mut sentences = match (page, next_page) {
            (None, _) => vec![format!(
                "There is no page {}: the answer has {about}{}, numbered from 0.",
                self.page,
                counted(pages, "page")
            )],
            (Some(page), Some(next)) => vec![
                format!(
                    "This is page {page} of {about}{pages} pages, numbered from 0, with {shown} of {total} {noun}."
                ),
                (*advice).to_owned(),
                format!("Pass page={next} for more."),
            ],
            (Some(0), None) => Vec::new(),
            (Some(page), None) => vec![
                format!("This is the last of pages 0 to {page}, with {shown} of {total} {noun}."),
                (*advice).to_owned(),
            ],
        };
        if walk.shortened {
            sentences.push(
                "One entry is larger than a page, so its long texts and lists are shortened."
                    .to_owned(),
            );
        }
        sentences.retain(|sentence| !sentence.is_empty());
        Paging {
            truncated: self.capped || !sentences.is_empty(),
            next_page,
            notice: self.notices.finish(&sentences.join(" ")),
        }
    }
}

/// All the rows, if together they fit in `room`.
fn whole_within(rows: &dyn Rows, mut room: usize) -> serde_json::Result<Option<Vec<Row>>> {
    let (mut whole, mut json) = (Vec::new(), Vec::new());
    for index in 0..rows.count() {
        json.clear();
        rows.write(index, &mut json)?;
        let Some(left) = room.checked_sub(json.len() + 1) else { return Ok(None) };
        room = left;
        whole.push(serde_json::from_slice(&json)?);
    }
    Ok(Some(whole))
}

/// What came of filling pages up to the one that was wanted.
struct Walk {
    shown: usize,
    total: usize,
    pages: usize,
    is_estimate: bool,
    shortened: bool,
}

impl Walk {
    /// Puts the rows of page `wanted` into `filled`. `lists` pairs each list with its position there.
    fn to_page(
        wanted: Option<usize>,
        lists: &[(usize, &dyn Rows)],
        room: usize,
        filled: &mut [Vec<Row>],
    ) -> serde_json::Result<Self> {
        let total = lists.iter().map(|(_, rows)| rows.count()).sum();
        let mut walk = Self { shown: 0, total, pages: 1, is_estimate: false, shortened: false };
        let (mut page, mut used, mut json) = (0, 0, Vec::new());
        let all_rows = lists.iter().flat_map(|&(position, rows)| {
            (0..rows.count()).map(move |index| (position, rows, index))
        });
        for (done, (position, rows, index)) in all_rows.enumerate() {
            let estimate =
                |page: usize| page + ((total - done) * page.max(1)).div_ceil(done.max(1));
            if index >= rows.at_hand() {
                return Ok(Self { pages: estimate(page), is_estimate: true, ..walk });
            }
            json.clear();
            rows.write(index, &mut json)?;
            let size = json.len() + ",".len();
            if used > 0 && used + size > room {
                (page, used) = (page + 1, 0);
                if wanted.is_some_and(|wanted| page > wanted) && total - done > MAX_LOOK_AHEAD {
                    return Ok(Self { pages: estimate(page), is_estimate: true, ..walk });
                }
            }
            used += size;
            if Some(page) == wanted {
                walk.shown += 1;
                walk.shortened |= size > room;
                let row = if size > room {
                    RawValue::from_string(shorten(std::mem::take(&mut json), room))
                } else {
                    serde_json::from_slice(&json)
                };
                filled[position].push(row?);
            }
        }
        Ok(Self { pages: page + 1, ..walk })
    }
}
