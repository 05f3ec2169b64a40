//! Mutations that keep the syntax, and change the sense.

use fastrand::Rng;
use serde_json::Value;

/// At and around the limits of the formats and of `f32`.
const NUMBERS: [f64; 24] = [
    0.0,
    1.0,
    -1.0,
    2.0,
    3.0,
    0.5,
    1e-3,
    1e-4,
    1e-6,
    1e-7,
    1e-20,
    1e-40,
    1e-300,
    255.0,
    4096.0,
    65536.0,
    1e6,
    9e6,
    1e7,
    4294967295.0,
    1e19,
    3e38,
    1e39,
    1e300,
];

fn pick<T: Copy>(choices: &[T], random: &mut Rng) -> T {
    choices[random.usize(..choices.len())]
}

fn number(old: f64, random: &mut Rng) -> f64 {
    match random.u8(..8) {
        0 => old + 1.0,
        1 => old - 1.0,
        2 => -old,
        3 => old * (2.0 * random.f64()),
        4 => old * pick(&NUMBERS, random),
        5 => f64::from(random.u8(..12)),
        _ => pick(&NUMBERS, random),
    }
}

/// Changes one aligned integer or float.
pub(crate) fn word(bytes: &mut [u8], random: &mut Rng) {
    let words = bytes.as_chunks_mut::<4>().0;
    if words.is_empty() {
        return;
    }
    let (at, other) = (random.usize(..words.len()), pick(words, random));
    let old = u32::from_le_bytes(words[at]);
    let new = match random.u8(..8) {
        0 => old ^ 1 << random.u32(..32),
        1 => old.wrapping_add(pick(&[1, u32::MAX, 1 << 8, 1 << 16, 64], random)),
        2 => pick(&[0, 1, u32::MAX, f32::NAN.to_bits()], random),
        3 => u32::from_le_bytes(other),
        // The high half of an `f64`.
        4 => (pick(&NUMBERS, random).to_bits() >> 32) as u32,
        _ => (number(f32::from_bits(old).into(), random) as f32).to_bits(),
    };
    words[at] = new.to_le_bytes();
}

/// Changes, removes or repeats one value. Text that is not JSON stays as it is.
pub(crate) fn json(text: &mut Vec<u8>, random: &mut Rng) {
    let Ok(mut document) = serde_json::from_slice::<Value>(text) else { return };
    let mut pointers = Vec::new();
    list(&document, String::new(), &mut pointers);
    let pointer = &pointers[random.usize(..pointers.len())];
    let Some(old) = document.pointer(pointer) else { return };

    // A value from a like place, such as the same key of another node, is the likeliest to make sense here.
    let key = pointer.rsplit('/').next();
    let is_alike = |other: &&String| other.rsplit('/').next() == key || other.len().abs_diff(pointer.len()) < 2;
    let alike: Vec<_> = pointers.iter().filter(is_alike).map(String::as_str).collect();
    let donor = document.pointer(pick(&alike, random)).unwrap_or(old).clone();

    let Some(value) = document.pointer_mut(pointer) else { return };
    match (value, donor, random.u8(..8)) {
        (Value::Bool(flag), ..) => *flag ^= true,
        (value @ Value::Number(_), _, 1..) => *value = whole_if_possible(number(value.as_f64().unwrap_or(0.0), random)),
        (Value::Array(items), _, 0..2) if !items.is_empty() => drop(items.remove(random.usize(..items.len()))),
        (Value::Array(items), _, 2..4) if !items.is_empty() => items.push(items[random.usize(..items.len())].clone()),
        (value @ Value::Array(_), _, 4..6) => scale(value, pick(&NUMBERS, random)),
        (Value::Object(entries), _, 0..2) => entries.retain(|_, _| random.u8(..4) > 0),
        (Value::Object(entries), Value::Object(more), 2..7) => {
            entries.extend(more.into_iter().filter(|_| random.bool()))
        }
        (value, donor, _) => *value = donor,
    }
    *text = document.to_string().into_bytes();
}

/// The JSON pointer of each value.
fn list(value: &Value, pointer: String, all: &mut Vec<String>) {
    match value {
        Value::Object(entries) => entries.iter().for_each(|(key, value)| list(value, format!("{pointer}/{key}"), all)),
        // The first few stand for a long list of numbers.
        Value::Array(items) => {
            let count = if items.first().is_some_and(Value::is_object) { items.len() } else { 4 };
            items.iter().zip(0..count).for_each(|(item, index)| list(item, format!("{pointer}/{index}"), all));
        }
        _ => {}
    }
    all.push(pointer);
}

fn scale(value: &mut Value, factor: f64) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| scale(item, factor)),
        _ => *value = value.as_f64().map_or(value.take(), |number| whole_if_possible(number * factor)),
    }
}

fn whole_if_possible(number: f64) -> Value {
    if number as i64 as f64 == number { (number as i64).into() } else { number.into() }
}
