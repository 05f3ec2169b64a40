//! Numbers as the commands print them.

use glam::{DVec3, Vec3};
pub(super) use hullpack_inspect::records::short;

pub(super) fn short3(vector: Vec3) -> [f64; 3] {
    vector.to_array().map(short)
}

/// `origin + offset` for an origin of whole metres, with no more decimals than the offset has.
pub(super) fn short_from(origin: DVec3, offset: Vec3) -> [f64; 3] {
    [0, 1, 2].map(|axis| {
        let sum = origin[axis] + short(offset[axis]);
        let decimals = offset[axis].to_string().split_once('.').map_or(0, |(_, fraction)| fraction.len());
        format!("{sum:.decimals$}").parse().unwrap_or(sum)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adding_the_origin_back_adds_no_digits() {
        let point = short_from(DVec3::new(1024.0, 5e6, 0.0), Vec3::new(-1023.9, 0.001, -0.0));
        assert_eq!(serde_json::to_string(&point).unwrap(), "[0.1,5000000.001,0.0]");
    }
}
