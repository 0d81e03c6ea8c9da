//! The values that a program prints.

use serde::Deserialize;

use super::expression::{Value, Values};

/// The last of each name among lines such as `loss = 0.5`, `[3] loss: 0.5, acc: 0.9` or `{"loss": 0.5}`. Where one value
/// is wanted and none is named, a last line that is just a number counts.
pub fn printed(output: &str, names: &[String]) -> Values {
    let mut values = Values::new();
    let object = |text: &str| serde_json::from_str::<serde_json::Map<_, _>>(text).ok();
    for text in output.split(['\n', '\r']).chain(Some(output).filter(|all| object(all).is_some())) {
        let object = object(text);
        for name in names {
            let value = match &object {
                // A later `null` must not leave an earlier number standing.
                Some(object) => {
                    object.get(name).map(|value| Value::deserialize(value).unwrap_or(Value::Text(value.to_string())))
                }
                None => {
                    text.rmatch_indices(name.as_str()).find_map(|(at, _)| named(&text[..at], &text[at + name.len()..]))
                }
            };
            values.extend(value.map(|value| (name.clone(), value)));
        }
    }
    values.retain(|_, value| *value != Value::Text(String::new()));
    let last =
        output.trim().lines().last().map(|line| Value::read(line.trim())).filter(|value| value.number().is_some());
    if let ([only], Some(last)) = (names, last) {
        values.entry(only.clone()).or_insert(last);
    }
    values
}

/// The value after a name, unless the name is only the end of a longer one, such as `total loss`.
fn named(before: &str, after: &str) -> Option<Value> {
    let is_joined = before.ends_with(|letter: char| letter.is_alphanumeric() || "_./-".contains(letter));
    if is_joined || before.trim_end().ends_with(char::is_alphabetic) {
        return None;
    }
    let text = after.trim_start_matches(['"', '\'']).trim_start().strip_prefix(['=', ':'])?.trim();
    let word = text.split([' ', '\t', ';', '}']).next()?.trim_end_matches(',');
    let word = word
        .split_once(',')
        .filter(|(_, rest)| !rest.starts_with(|letter: char| letter.is_ascii_digit()))
        .map_or(word, |(first, _)| first);
    // Fortran writes a D for the exponent of a double.
    let number = word.replace(['D', 'd'], "e");
    Some(Value::read(if number.parse::<f64>().is_ok() { &number } else { text }))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn loss(output: &str) -> Option<String> {
        printed(output, &["loss".to_owned()]).get("loss").map(ToString::to_string)
    }

    #[test]
    fn values_are_read_as_programs_print_them() {
        let lines = [
            "loss=0.5\r\n",
            "loss: 5e-1 N",
            "[INFO] epoch 3 loss = 5.0D-01, acc=0.3",
            "{\"loss\": 0.5}\ndone",
            "{'loss': 0.5}",
        ];
        for line in lines {
            assert_eq!(loss(&format!("loss = 9\n{line}")).as_deref(), Some("0.5"), "{line}");
        }
        assert_eq!(
            [loss("{\n \"loss\": 0.5,\n \"b\": {\"loss\": 1}\n}"), loss("3\n0.5\n")],
            [Some("0.5".into()), Some("0.5".into())]
        );
        assert_eq!([loss("total loss = 3"), loss("val_loss=3"), loss("loss ="), loss("")], [None, None, None, None]);
    }

    #[test]
    fn a_last_value_that_is_no_number_hides_the_earlier_ones() {
        for (last, text) in [("{\"loss\": NaN}", "NaN"), ("{\"loss\": null}", "null"), ("loss = 0,5", "0,5")] {
            assert_eq!(loss(&format!("{{\"loss\": 0.9}}\n{last}")).as_deref(), Some(text));
        }
    }
}
