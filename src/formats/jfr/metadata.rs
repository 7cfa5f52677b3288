//! The event that gives the layout of every type in its chunk.

use hashbrown::HashMap;

use super::cursor::{Cursor, Text};

/// No name of a class or field is longer, and each is copied as often as it is referred to.
const NAME_BYTES: usize = 256;
/// Larger metadata is taken for damage, since a JDK writes about 100 KB.
const MOST_BYTES: usize = 16 << 20;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ClassId(pub(super) u64);

pub(super) type Classes = HashMap<ClassId, Class>;

pub(super) struct Class {
    pub(super) name: String,
    pub(super) encoding: Encoding,
    pub(super) fields: Vec<Field>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Byte,
    Int,
    Long,
    Float { width: usize },
    Text,
    Fields,
}

pub(super) struct Field {
    pub(super) name: String,
    pub(super) class: ClassId,
    /// Whether it holds a key in its class's pool, instead of a value.
    pub(super) is_pooled: bool,
    pub(super) is_array: bool,
}

/// The body is a table of strings, then a tree of elements that spells
/// `<class id= name=><field name= class= constantPool= dimension=/></class>`.
pub(super) fn parse(mut body: Cursor<'_>) -> Option<Classes> {
    if body.0.len() > MOST_BYTES {
        return None;
    }
    // It opens with a start time, a duration and a version.
    body.skip_varints(3)?;
    let strings = (0..body.count()?).map(|_| match body.text()? {
        Text::Inline(text) if text.len() <= NAME_BYTES => Some(text),
        _ => Some("".into()),
    });
    let strings: Vec<_> = strings.collect::<Option<_>>()?;
    let string =
        |body: &mut Cursor<'_>| Some(&**strings.get(usize::try_from(body.varint()?).ok()?)?);

    // Elements come parents first, so a field belongs to the last class before it.
    let mut classes = Classes::new();
    let mut last_class = None;
    let mut unread = 1_usize;
    let mut attributes = Vec::new();
    while unread > 0 {
        let element = string(&mut body)?;
        attributes.clear();
        for _ in 0..body.count()? {
            attributes.push((string(&mut body)?, string(&mut body)?));
        }
        let get = |key: &str| attributes.iter().find(|it| it.0 == key).map(|&(_, value)| value);
        let id = |key| get(key)?.parse().ok().map(ClassId);
        match element {
            "class" => {
                classes.insert(*last_class.insert(id("id")?), Class::named(get("name")?));
            }
            "field" => classes.get_mut(&last_class?)?.fields.push(Field {
                name: get("name")?.to_owned(),
                class: id("class")?,
                is_pooled: get("constantPool") == Some("true"),
                is_array: get("dimension") == Some("1"),
            }),
            _ => {}
        }
        unread = (unread - 1).checked_add(body.count()?)?;
    }
    Some(classes)
}

impl Class {
    fn named(name: &str) -> Self {
        let encoding = match name {
            "boolean" | "byte" => Encoding::Byte,
            "char" | "short" | "int" => Encoding::Int,
            "long" => Encoding::Long,
            "float" => Encoding::Float { width: 4 },
            "double" => Encoding::Float { width: 8 },
            "java.lang.String" => Encoding::Text,
            _ => Encoding::Fields,
        };
        Self { name: name.to_owned(), encoding, fields: Vec::new() }
    }
}
