"""How a study's observed condition means would vary if it were run again."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from scipy import sparse
from scipy.special import ndtri

from ..data import LEVELS
from ..design import Design
from ..spread import covariance_matrix

_TERMS = 200  # Enough for correlations up to 0.98.


def mean_covariance(
    design: Design, means: np.ndarray, parameters: Mapping[str, np.ndarray]
) -> np.ndarray:
    """The covariance of the plotted means over new subjects, items and trials in the same design.

    Two observations covary through whatever they share: a subject, an item, both, or the trial.
    Summing that over pairs is exact for unbalanced designs too, and needs no simulated trials.

    Parameters
    ----------
    means : shape (measure, condition), as accuracies or scores.
    parameters : one draw of the posterior's scales and correlations. Those absent are zero.

    Returns
    -------
    array, shape (2 * conditions, 2 * conditions), x's conditions first.
    """
    k = design.shape[1]
    subject, item, deviation = (
        covariance_matrix(
            parameters.get(f"{level}_scale", np.zeros(2)), parameters.get(f"{level}_correlation", 0)
        )
        for level in LEVELS
    )
    noise = covariance_matrix(
        parameters.get("noise_scale", np.ones(2)), parameters.get("trial_correlation", np.zeros(k))
    )
    sd = np.repeat(np.sqrt(np.diagonal(subject + item + deviation + noise[0])), k)
    by_subject = np.kron(subject, np.ones((k, k))) + np.kron(deviation, np.eye(k))
    by_item = np.kron(item, np.ones((k, k)))
    by_trial = np.einsum("cmn,cd->mcnd", noise, np.eye(k)).reshape(2 * k, 2 * k)

    binary = np.repeat(~design.continuous, k)
    trials = design.cell_counts.sum(axis=1).ravel()
    # Half a trial either way, so that a condition at ceiling still varies.
    accuracy = np.where(binary, (means.ravel() * trials + 0.5) / (trials + 1), 0.5)
    terms = _hermite_terms(ndtri(accuracy))
    terms[:, ~binary] = 0
    terms[0, ~binary] = sd[~binary]

    def observed(latent: np.ndarray) -> np.ndarray:
        """Mehler's series takes a covariance of the evidence to one of the outcomes."""
        powers = (latent / np.outer(sd, sd)) ** np.arange(1, _TERMS + 1)[:, None, None]
        return np.einsum("nab,na,nb->ab", powers, terms, terms)

    same_subject, same_item = observed(by_subject), observed(by_item)
    same_both = observed(by_subject + by_item)
    same_trial = observed(by_subject + by_item + by_trial)
    np.fill_diagonal(same_trial, np.where(binary, accuracy * (1 - accuracy), sd**2))
    both = np.unique(design.subject * design.n_items + design.item, return_inverse=True)[1]
    return (
        _pairs(design, design.subject) * same_subject
        + _pairs(design, design.item) * same_item
        + _pairs(design, both) * (same_both - same_subject - same_item)
        + _pairs(design, np.arange(len(both)), design.count**-0.5) * (same_trial - same_both)
    )


def without_drift(covariance: np.ndarray) -> np.ndarray:
    """The same differences between conditions, but a level that varies no more than they do.

    New subjects would move a whole trace about its panel, which draws the eye and cannot change
    its order. Within-subject error bars leave that out for the same reason.
    """
    k = len(covariance) // 2
    centring = np.kron(np.eye(2), np.eye(k) - 1 / k)
    differences = centring @ covariance @ centring
    typical = np.trace(differences.reshape(2, k, 2, k), axis1=1, axis2=3) / (k - 1)
    return differences + np.kron(typical, np.full((k, k), 1 / k))


def _pairs(design: Design, group: np.ndarray, scale: np.ndarray | float = 1.0) -> np.ndarray:
    """For each two means, the total weight of the pairs of observations that share a group."""
    cells, k = design.cell_counts, design.shape[1]
    # A plotted mean is over subjects, of each one's mean over trials.
    divisor = np.maximum(cells * (cells > 0).sum(axis=1, keepdims=True), 1)
    weights = design.weights / divisor[:, design.subject, design.condition] * scale
    columns = np.concatenate([design.condition, design.condition + k])
    totals = sparse.csr_array(
        (weights.ravel(), (np.tile(group, 2), columns)), shape=(group.max() + 1, 2 * k)
    )
    return (totals.T @ totals).toarray()


def _hermite_terms(z: np.ndarray) -> np.ndarray:
    """The coefficients of a step at `z` in orthonormal Hermite polynomials, from the first."""
    terms = np.empty((_TERMS, len(z)))
    before, now = np.zeros_like(z), np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
    for degree in range(_TERMS):
        terms[degree] = now / np.sqrt(degree + 1)
        before, now = now, (z * now - np.sqrt(degree) * before) / np.sqrt(degree + 1)
    return terms
