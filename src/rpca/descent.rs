//! Scaled gradient descent on the factors, which LRPCA and ScaledGD share.

use super::factors::{cross, product};
use super::kernel::{Filter, descend};
use super::run::{Cancel, Figures};
use super::start::Start;
use super::{Data, Dense, Factors, SolveError, floored_inverse};

/// The iterate of scaled gradient descent.
#[derive(Debug, Clone)]
pub(crate) struct Descent {
    pub factors: Factors,
    /// LᵀL, kept up to date by each step.
    left_gram: Dense,
    /// ‖Y − X − S‖ when it was last seen.
    pub residual_norm: f64,
}

impl Descent {
    /// Starts from the truncated SVD of filter(Y), which is Y less a first guess of S.
    pub fn start(
        data: Data,
        filter: Filter,
        rank: usize,
        cancel: Cancel,
    ) -> Result<Self, SolveError> {
        let Start { factors, left_gram, cleaned_norm } = Start::new(data, filter, rank, cancel)?;
        let mut descent = Self { factors, left_gram, residual_norm: 0.0 };
        // X is a projection of the cleaned matrix, so Pythagoras gives what is left.
        descent.residual_norm = (cleaned_norm.powi(2) - descent.norm().powi(2)).abs().sqrt();
        Ok(descent)
    }

    fn norm(&self) -> f64 {
        self.left_gram.dot(&cross(&self.factors.right, &self.factors.right)).abs().sqrt()
    }

    pub fn figures(&self) -> Figures {
        Figures { residual_norm: self.residual_norm, norm: self.norm(), ..Figures::default() }
    }

    /// With C = filter(Y − L Rᵀ): L += η C R (RᵀR)⁻¹ and R += η Cᵀ L (LᵀL)⁻¹, in one pass.
    pub fn step(&mut self, data: Data, filter: Filter, step: f64) -> Figures {
        let floor = gram_floor(data, filter, self.residual_norm);
        let right_gram = cross(&self.factors.right, &self.factors.right);
        let direction = product(&self.factors.right, &(floored_inverse(&right_gram, floor) * step));
        let moved = descend(data, filter, &mut self.factors, &direction);
        let right_step =
            product(&moved.right_gradient, &(floored_inverse(&self.left_gram, floor) * step));
        self.factors.right += &right_step;

        // X moved by ΔL R⁺ᵀ + L ΔRᵀ. Its norm from these terms suffers no cancellation.
        let right = &self.factors.right;
        let squared_change = moved.step_gram.dot(&cross(right, right))
            + 2.0 * moved.step_by_left.dot(&cross(right, &right_step))
            + self.left_gram.dot(&cross(&right_step, &right_step));
        self.left_gram += moved.step_by_left.transpose() + moved.step_by_left + moved.step_gram;
        self.residual_norm = moved.norm;
        Figures { change: Some(squared_change.abs().sqrt()), step: Some(step), ..self.figures() }
    }
}

/// The least eigenvalue that the steps divide by: about the largest singular value of noise as
/// strong as C. Only a spare rank falls below it, and would otherwise be thrown far by each step.
pub(crate) fn gram_floor(data: Data, filter: Filter, last_residual_norm: f64) -> f64 {
    let norm = match filter {
        Filter::Clip(limit) => last_residual_norm.min(limit * (data.matrix.len() as f64).sqrt()),
        _ => last_residual_norm,
    };
    norm / (data.rows().min(data.columns()).max(100) as f64).sqrt()
}
