//! The choice of vector instructions, made once at run time.

use std::sync::LazyLock;

use pulp::Arch;

static CHOSEN: LazyLock<(&str, Arch)> = LazyLock::new(|| {
    let wanted = std::env::var("BACKPLATE_SIMD").unwrap_or_default();
    let available = available();
    let named = available.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted.trim()));
    *named.unwrap_or(&available[0])
});

/// The instruction sets that this processor has, best first.
pub(crate) fn available() -> Vec<(&'static str, Arch)> {
    let sets = [
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        pulp::x86::V4::try_new().map(|simd| ("avx512", Arch::V4(simd))),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        pulp::x86::V3::try_new().map(|simd| ("avx2", Arch::V3(simd))),
        #[cfg(target_arch = "aarch64")]
        pulp::aarch64::Neon::try_new().map(|simd| ("neon", Arch::Neon(simd))),
        Some(("scalar", Arch::Scalar)),
    ];
    sets.into_iter().flatten().collect()
}

/// The best instruction set, or a lower one that `BACKPLATE_SIMD` names.
#[inline]
pub(crate) fn simd() -> Arch {
    CHOSEN.1
}

/// Runs an `#[inline(always)]` closure with those instructions. The `FnOnce` bound matters: given
/// straight to `dispatch`, a closure is called through a shim that is compiled without them.
#[inline(always)]
pub(crate) fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    simd().dispatch(work)
}

/// `avx512`, `avx2`, `neon` or `scalar`.
pub(crate) fn simd_name() -> &'static str {
    CHOSEN.0
}

/// Starts loading `bytes` into the cache. A tile's stretch of a column is too short for the
/// processor to see the pattern by itself.
#[inline(always)]
pub(crate) fn prefetch(bytes: &[u8]) {
    bytes.chunks(64).for_each(|line| prefetch_line(line.as_ptr()));
}

#[inline(always)]
pub(crate) fn prefetch_line(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: every x86-64 processor has SSE, and a prefetch is harmless at any address.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(address.cast()) };
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// Rounds a value below 2²² in size. Unlike `as`, which saturates, this vectorises.
#[inline(always)]
pub(crate) fn round_small(value: f32) -> i32 {
    // Adding 1.5 · 2²³ leaves the whole part in the low bits of the mantissa.
    const SHIFT: f32 = 12_582_912.0;
    (value + SHIFT).to_bits() as i32 - SHIFT.to_bits() as i32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quick_rounding_is_rounding() {
        for value in [-7000.6, -0.4, 0.0, 0.6, 254.7, 65_535.2] {
            assert_eq!(round_small(value), f32::round(value) as i32);
        }
    }
}
