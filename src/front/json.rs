//! Results as JSON, whose keys are in alphabetical order.

use serde_json::Value;

use crate::notation::is_command;

/// One object with the keys of all.
pub fn joined(objects: &[Value]) -> Value {
    let entries = objects.iter().filter_map(Value::as_object).flatten();
    entries.map(|(key, value)| (key, value.clone())).collect()
}

/// `result` on one line, with an escape for each character that a terminal would obey.
pub fn line(result: &Value) -> String {
    let mut line = String::new();
    for letter in result.to_string().chars() {
        if is_command(letter) {
            line += &format!("\\u{:04x}", u32::from(letter));
        } else {
            line.push(letter);
        }
    }
    line
}
