//! The values that a program prints.

use serde::Deserialize;

use super::expression::{Value, Values};

/// The last of each name among lines such as `loss = 0.5`, `loss: 0.5` or `{"loss": 0.5}`. Where one value is wanted
/// and none is named, a last line that is just a number counts.
pub fn printed(output: &str, names: &[String]) -> Values {
    let mut values = Values::new();
    let object = |text: &str| serde_json::from_str::<serde_json::Map<_, _>>(text).into_iter().flatten();
    for text in output.split(['\n', '\r']).chain([output]) {
        values.extend(object(text).filter_map(|(name, value)| Some((name, Value::deserialize(value).ok()?))));
        let named = text.split_once(['=', ':']).filter(|_| !text.contains('\n'));
        values.extend(named.map(|(name, value)| (name.trim().to_owned(), Value::read(value.trim()))));
    }
    values.retain(|name, _| names.contains(name));
    let last =
        output.trim().lines().last().map(|line| Value::read(line.trim())).filter(|value| value.number().is_some());
    if let ([only], Some(last)) = (names, last) {
        values.entry(only.clone()).or_insert(last);
    }
    values
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_read_as_programs_print_them() {
        let loss = |output| printed(output, &["loss".to_owned()]).get("loss").map(ToString::to_string);
        for output in [
            "step 1\nloss = 9\nloss=0.5\r\n",
            "loss: 5e-1",
            "{\"loss\": 0.5}\ndone",
            "{\n \"loss\": 0.5,\n \"b\": []\n}",
            "3\n0.5\n",
        ] {
            assert_eq!(loss(output).as_deref(), Some("0.5"), "{output}");
        }
        assert_eq!([loss("loss = nan"), loss("total loss = 3"), loss("")], [Some("nan".into()), None, None]);
    }
}
