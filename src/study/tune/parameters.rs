//! `[tune.parameters]`: keys of the experiment, and the values that each may take.

use serde::Deserialize;
use toml::{Table, Value};

use super::search::{Condition, Domain, Parameter, Point, Range, Space};
use crate::experiment::{Draft, Key};
use crate::files::{InputError, Step, explain, limits};
use crate::study::Document;
use crate::study::variant::{Variant, shown};

const FORMS: &str = "write a list of values, or a table such as { range = [10, 400], log = true }";

#[derive(Default, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Stated {
    /// The lowest and the highest value.
    #[schemars(with = "Option<[f64; 2]>")]
    range: Option<Vec<Value>>,
    /// The values to choose from, in place of `range`.
    #[schemars(with = "Option<Vec<serde_json::Value>>")]
    values: Option<Vec<Value>>,
    /// Search the range on a logarithmic scale [default: false]
    #[serde(default)]
    log: bool,
    /// Tune this only where parameters listed above it have these values.
    #[serde(default)]
    #[schemars(with = "serde_json::Map<String, serde_json::Value>")]
    when: Table,
}

/// What the search knows only by its index.
pub struct Tuned {
    pub key: Key,
    /// As it was typed.
    pub name: String,
    /// The listed values, or the ends of the range.
    pub values: Vec<Value>,
}

pub struct Parameters {
    pub tuned: Vec<Tuned>,
    pub space: Space,
}

impl Parameters {
    pub fn read(table: &Table, document: &Document) -> Result<Self, InputError> {
        let mut parameters = Self { tuned: Vec::new(), space: Space(Vec::new()) };
        parameters.add_all(table, &[], document)?;
        if parameters.tuned.is_empty() {
            let cure = "add a [tune.parameters] table with a line such as population = { range = [10, 400] }";
            return Err(document.at(&[], InputError::new("there is nothing to tune", cure)));
        }
        Ok(parameters)
    }

    fn add_all(&mut self, table: &Table, outer: &[&str], document: &Document) -> Result<(), InputError> {
        for (name, value) in table {
            let names = [outer, &[name]].concat();
            let steps: Vec<Step> = ["parameters"].iter().chain(&names).copied().map(Step::Key).collect();
            let (name, placed) = (names.join("."), |error| document.at(&steps, error));
            let key = document.base.key(&name).map_err(placed)?;
            match value {
                // TOML reads `search.population` as a table in a table.
                Value::Table(inner) if key.check(&Table::new().into()).is_ok() => {
                    self.add_all(inner, &names, document)?
                }
                _ => self.add(key, &name, value, &document.base).map_err(|error| placed(error.about(&name)))?,
            }
        }
        Ok(())
    }

    fn add(&mut self, key: Key, name: &str, value: &Value, base: &Draft) -> Result<(), InputError> {
        if ["seed", "threads", "name", "format_version"].map(Key::new).contains(&key) || key == base.main_input() {
            return Err(InputError::new("this is no setting of the search", "drop it from the parameters"));
        }
        if self.tuned.iter().any(|known| known.key == key) {
            return Err(InputError::new(format!("{key} is a parameter already"), "keep one of the two"));
        }
        let stated = match value {
            Value::Array(values) => Stated { values: Some(values.clone()), ..Stated::default() },
            Value::Table(table) => table.clone().try_into().map_err(|error| {
                let (problem, cure) = explain(error.message());
                InputError::new(problem, cure)
            })?,
            _ => return Err(InputError::new("one value leaves nothing to tune", FORMS)),
        };
        let (domain, values) = match (stated.range, stated.values) {
            (Some(ends), None) => range(&key, &ends, stated.log)?,
            (None, Some(values)) if !stated.log => (choices(&key, &values)?, values),
            (None, Some(_)) => return Err(InputError::new("`log` is for a `range`", "drop it")),
            _ => return Err(InputError::new("it needs either `range` or `values`", FORMS)),
        };
        let conditions = crate::experiment::flattened(&stated.when).into_iter();
        let conditions = conditions.map(|(names, wanted)| self.condition(&names.join("."), wanted, base));
        self.space.0.push(Parameter { domain, conditions: conditions.collect::<Result<_, _>>()? });
        self.tuned.push(Tuned { key, name: name.to_owned(), values });
        Ok(())
    }

    fn condition(&self, name: &str, wanted: &Value, base: &Draft) -> Result<Condition, InputError> {
        let key = base.key(name)?;
        let parameter = self.tuned.iter().position(|known| known.key == key);
        let Some(parameter) = parameter.filter(|&index| matches!(self.space.0[index].domain, Domain::Choices(_)))
        else {
            let problem = format!("`when` names `{name}`, which is no list of values above it");
            return Err(InputError::new(problem, format!("list the values of `{name}` on an earlier line")));
        };
        let listed = &self.tuned[parameter].values;
        let choice = |value: &Value| {
            listed.iter().position(|known| is_same(known, value)).ok_or_else(|| {
                let cure = format!("write one of {}", listed.iter().map(shown).collect::<Vec<_>>().join(", "));
                InputError::new(format!("`{name}` is never {value}"), cure)
            })
        };
        let wanted = wanted.as_array().filter(|all| !all.is_empty()).map_or(std::slice::from_ref(wanted), |all| all);
        Ok(Condition { parameter, choices: wanted.iter().map(choice).collect::<Result<_, _>>()? })
    }

    /// Where the file's own settings lie. One that it leaves to the algorithm is unknown.
    pub fn point_of(&self, base: &Draft) -> Point {
        self.space.point(|index, domain| {
            let (Tuned { key, values, .. }, is_range) = (&self.tuned[index], matches!(domain, Domain::Range(_)));
            let value = base.get(key)?;
            if is_range { number(value) } else { Some(values.iter().position(|known| is_same(known, value))? as f64) }
        })
    }

    /// The value of each parameter, unless it does not apply.
    pub fn values(&self, point: &Point) -> Vec<Option<Value>> {
        let value = |((tuned, parameter), value): ((&Tuned, &Parameter), &Option<f64>)| match parameter.domain {
            Domain::Range(range) => value.map(|value| typed(value, range.whole)),
            Domain::Choices(_) => value.map(|choice| tuned.values[choice as usize].clone()),
        };
        self.tuned.iter().zip(&self.space.0).zip(point).map(value).collect()
    }

    /// A parameter that does not apply is removed from the experiment, which would warn of it.
    pub fn configuration(&self, name: &str, point: &Point) -> Variant {
        let values = self.values(point).into_iter().map(|value| value.unwrap_or_else(Variant::removal));
        Variant { name: name.to_owned(), settings: self.tuned.iter().map(|own| own.key.clone()).zip(values).collect() }
    }

    /// A configuration for each listed value and each end, to be checked before any run.
    pub fn extremes(&self) -> impl Iterator<Item = Variant> {
        self.tuned.iter().flat_map(|Tuned { key, name, values }| {
            let settings = |value: &Value| vec![(key.clone(), value.clone())];
            values
                .iter()
                .map(move |value| Variant { name: format!("{name}={}", shown(value)), settings: settings(value) })
        })
    }
}

fn range(key: &Key, ends: &[Value], log: bool) -> Result<(Domain, Vec<Value>), InputError> {
    let finite = |end| number(end).filter(|end| end.is_finite());
    let [Some(low), Some(high)] = ends.iter().map(finite).collect::<Vec<_>>()[..] else {
        return Err(InputError::new("a range is two plain numbers", "write its ends, such as range = [10, 400]"));
    };
    if low >= high {
        return Err(InputError::new("the range is empty", "write the lower end first, and a higher one after it"));
    }
    if log && low <= 0.0 {
        return Err(InputError::new("a logarithmic range cannot reach 0", "start it above 0, or drop `log`"));
    }
    let fraction = if low.fract() == 0.0 { low + (high - low).min(0.5) } else { low };
    let whole = key.check(&fraction.into()).is_err();
    let ends = vec![typed(low, whole), typed(high, whole)];
    ends.iter().try_for_each(|end| key.check(end))?;
    Ok((Domain::Range(Range { low, high, whole, log }), ends))
}

fn choices(key: &Key, values: &[Value]) -> Result<Domain, InputError> {
    limits::check(values.len(), limits::CONFIGURATIONS, "values", "use a range")?;
    if values.is_empty() {
        return Err(InputError::new("it has no values", FORMS));
    }
    for (index, value) in values.iter().enumerate() {
        key.check(value)?;
        if values[..index].iter().any(|earlier| is_same(earlier, value)) {
            return Err(InputError::new(format!("{value} is listed twice"), "keep one"));
        }
    }
    Ok(Domain::Choices(values.len()))
}

fn typed(number: f64, whole: bool) -> Value {
    if whole && number.fract() == 0.0 && number.abs() < 1e18 { (number as i64).into() } else { number.into() }
}

pub fn number(value: &Value) -> Option<f64> {
    value.as_float().or(value.as_integer().map(|whole| whole as f64))
}

fn is_same(a: &Value, b: &Value) -> bool {
    a == b || number(a).is_some() && number(a) == number(b)
}
