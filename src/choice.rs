//! Settings that are one of a few names, spelt the same way in files, flags and results.

/// Declares an enum whose values are read by name, in any letter case and with `_` or a space for `-`.
macro_rules! choice {
    ($(#[$about:meta])* $type:ident { $($(#[doc = $help:literal])* $variant:ident = $name:literal,)+ }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Serialize)]
        pub enum $type {
            $($(#[doc = $help])* #[value(name = $name)] #[serde(rename = $name)] $variant,)+
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                formatter.pad(match self { $(Self::$variant => $name,)+ })
            }
        }

        impl schemars::JsonSchema for $type {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                concat!(module_path!(), "::", stringify!($type)).into()
            }

            fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                $crate::choice::schema::<Self>(generator)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let text = deserializer.deserialize_str($crate::choice::OneOf(&[$($name),+]))?;
                clap::ValueEnum::from_str(&text.trim().replace(['_', ' '], "-"), true)
                    .map_err(|_| serde::de::Error::unknown_variant(&text, &[$($name),+]))
            }
        }
    };
}

pub(crate) use choice;

/// Reads text, and lists the names to whoever gives anything else.
pub struct OneOf(pub &'static [&'static str]);

impl serde::de::Visitor<'_> for OneOf {
    type Value = String;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "one of {}", self.0.join(", "))
    }

    fn visit_str<E>(self, text: &str) -> Result<String, E> {
        Ok(text.to_owned())
    }
}

/// Lists the names, and gives their help where Taplo looks for it.
pub fn schema<T: clap::ValueEnum>(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
    let (mut names, mut helps) = (Vec::new(), Vec::new());
    for value in T::value_variants().iter().filter_map(T::to_possible_value) {
        names.extend(value.get_name_and_aliases().map(str::to_owned));
        helps.resize(names.len(), value.get_help().map(ToString::to_string));
    }
    let mut schema = schemars::json_schema!({ "type": "string", "enum": names });
    if helps.iter().any(Option::is_some) {
        schema.insert("x-taplo".into(), serde_json::json!({ "docs": { "enumValues": helps } }));
    }
    schema
}
