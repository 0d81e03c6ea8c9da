//! Schemas as TOML editors read them: in draft 4, the one that Taplo promises, and without `null`, which TOML lacks.

use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, ReplaceBoolSchemas};
use schemars::{JsonSchema, Schema};
use serde_json::{Value, json};

pub const DRAFT: &str = "http://json-schema.org/draft-04/schema#";

/// A type's schema, whole in itself, to be placed under a key.
pub fn derived<T: JsonSchema>() -> Value {
    let mut objects_only = ReplaceBoolSchemas::default();
    objects_only.skip_additional_properties = true;
    let settings = SchemaSettings::draft07().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    let settings = settings.with_transform(objects_only).with_transform(RecursiveTransform(for_toml));
    settings.into_generator().into_root_schema_for::<T>().to_value()
}

pub fn described(description: impl Into<Value>, mut schema: Value) -> Value {
    schema["description"] = description.into();
    schema
}

/// `path` leads from the root of the whole schema.
pub fn reference(path: &str) -> Value {
    json!({ "$ref": format!("#/{path}") })
}

fn for_toml(schema: &mut Schema) {
    // These speak of Rust's types. The defaults that a user gets are in the descriptions.
    schema.ensure_object().retain(|keyword, _| !["title", "format", "default"].contains(&keyword.as_str()));
    if let Some(Value::Array(values)) = schema.get_mut("enum") {
        values.retain(|value| !value.is_null());
    }
    if let Some(Value::Array(types)) = schema.get_mut("type") {
        types.retain(|name| name != "null");
        if let [only] = &types[..] {
            let only = only.clone();
            schema.insert("type".into(), only);
        }
    }
}
