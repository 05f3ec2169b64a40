//! The principal axes of the inertia tensors in early OMI files.

use glam::{DMat3, DQuat};
use hullpack_schema::Inertia;

/// Convergence is quadratic, and three axes reach the rounding of `f64` in about five.
const SWEEPS: usize = 8;

/// Diagonalises the symmetric part of a tensor by Jacobi's method: each turn cancels one product of inertia.
pub(super) fn principal(tensor: DMat3) -> Inertia {
    let (mut tensor, mut axes) = ((tensor + tensor.transpose()) / 2.0, DMat3::IDENTITY);
    for (p, q) in [(0, 1), (0, 2), (1, 2)].repeat(SWEEPS) {
        let product = tensor.col(p)[q];
        if product == 0.0 {
            continue;
        }
        let angle = libm::atan(2.0 * product / (tensor.col(p)[p] - tensor.col(q)[q])) / 2.0;
        let (sin, cos) = libm::sincos(angle);
        let mut turn = DMat3::IDENTITY;
        [turn.col_mut(p)[p], turn.col_mut(p)[q], turn.col_mut(q)[p], turn.col_mut(q)[q]] = [cos, sin, -sin, cos];
        (tensor, axes) = (turn.transpose() * tensor * turn, axes * turn);
    }
    Inertia { moments: tensor.diagonal().as_vec3(), axes: DQuat::from_mat3(&axes).normalize().as_quat() }
}
