//! What generated scenes are made of.

/// Repeatable noise from -1 to 1.
pub fn hash(a: usize, b: usize, c: usize) -> f32 {
    let mixed =
        ((a as u64) << 40 | (b as u64) << 20 | c as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    ((mixed ^ mixed >> 31).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 40) as f32 / (1 << 23) as f32
        - 1.0
}
