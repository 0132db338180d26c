//! Hands parsed TOML to serde. The `toml` crate's own deserializer compiles each table's code
//! several times over, for dates and spans, which no hook has the room for.

use std::fmt;

use serde::de::{self, DeserializeOwned, DeserializeSeed, IntoDeserializer, Unexpected, Visitor};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

#[derive(Debug)]
pub struct Mistake {
    /// Where in the text.
    pub offset: Option<usize>,
    pub cause: String,
}

pub fn read<T: DeserializeOwned>(text: &str) -> Result<T, Mistake> {
    let table = DeTable::parse(text).map_err(|error| Mistake {
        offset: error.span().map(|span| span.start),
        cause: error.message().into(),
    })?;
    T::deserialize(Node(&DeValue::Table(table.into_inner())))
}

impl Mistake {
    /// The innermost place is the one that stays.
    fn at<T>(mut self, place: &Spanned<T>) -> Self {
        self.offset.get_or_insert(place.span().start);
        self
    }
}

impl fmt::Display for Mistake {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.cause)
    }
}

impl std::error::Error for Mistake {}

impl de::Error for Mistake {
    fn custom<T: fmt::Display>(cause: T) -> Self {
        Self {
            offset: None,
            cause: cause.to_string(),
        }
    }
}

struct Node<'a>(&'a DeValue<'a>);

impl<'de> de::Deserializer<'de> for Node<'_> {
    type Error = Mistake;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        match self.0 {
            DeValue::String(text) => visitor.visit_str(text),
            DeValue::Boolean(flag) => visitor.visit_bool(*flag),
            DeValue::Integer(number) => visitor.visit_i64(
                i64::from_str_radix(number.as_str(), number.radix())
                    .map_err(<Mistake as de::Error>::custom)?,
            ),
            DeValue::Array(items) => visitor.visit_seq(Items(items.iter())),
            DeValue::Table(table) => visitor.visit_map(Entries {
                rest: table.iter(),
                value: None,
            }),
            DeValue::Float(_) | DeValue::Datetime(_) => Err(self.unexpected(&visitor)),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Mistake> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, Mistake> {
        match self.0 {
            DeValue::Table(table) => visitor.visit_map(Entries {
                rest: table.iter(),
                value: None,
            }),
            _ => Err(self.unexpected(&"a table")),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, Mistake> {
        match self.0 {
            DeValue::String(word) => {
                visitor.visit_enum(word.to_ascii_lowercase().into_deserializer())
            }
            _ => Err(self.unexpected(&"a word in quotes")),
        }
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf
        unit unit_struct seq tuple tuple_struct map identifier ignored_any
    }
}

impl Node<'_> {
    fn unexpected(&self, wanted: &dyn de::Expected) -> Mistake {
        de::Error::invalid_type(Unexpected::Other(self.0.type_str()), wanted)
    }
}

struct Items<'a>(std::slice::Iter<'a, Spanned<DeValue<'a>>>);

impl<'de> de::SeqAccess<'de> for Items<'_> {
    type Error = Mistake;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Mistake> {
        self.0
            .next()
            .map(|item| {
                seed.deserialize(Node(item.get_ref()))
                    .map_err(|mistake| mistake.at(item))
            })
            .transpose()
    }
}

struct Entries<'a> {
    rest: <&'a DeTable<'a> as IntoIterator>::IntoIter,
    value: Option<&'a Spanned<DeValue<'a>>>,
}

impl<'de> de::MapAccess<'de> for Entries<'_> {
    type Error = Mistake;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Mistake> {
        let Some((key, value)) = self.rest.next() else {
            return Ok(None);
        };
        self.value = Some(value);
        let name = de::value::StrDeserializer::<Mistake>::new(key.get_ref());
        seed.deserialize(name)
            .map(Some)
            .map_err(|mistake| mistake.at(key))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Mistake> {
        let value = self.value.take().expect("serde asks for a key first");
        seed.deserialize(Node(value.get_ref()))
            .map_err(|mistake| mistake.at(value))
    }
}
