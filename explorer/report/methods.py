"""A methods section for one analysis: only what was done, with its priors and citations."""

from __future__ import annotations

import stan_free_models as sfm
from stan_free_models.comparison.rule import MONOTONIC_THRESHOLD
from stan_free_models.comparison.threshold import FALSE_ALARMS

REFERENCES = {
    "Davis-Stober et al., 2016": "Davis-Stober, C. P., Morey, R. D., Gretton, M., & Heathcote, A. "
    "(2016). Bayes factors for state-trace analysis. Journal of Mathematical Psychology, 72, "
    "116–129.",
    "Hoffman & Gelman, 2014": "Hoffman, M. D., & Gelman, A. (2014). The No-U-Turn sampler: "
    "Adaptively setting path lengths in Hamiltonian Monte Carlo. Journal of Machine Learning "
    "Research, 15, 1593–1623.",
    "Morey, 2008": "Morey, R. D. (2008). Confidence intervals from normalized data: A correction "
    "to Cousineau (2005). Tutorials in Quantitative Methods for Psychology, 4(2), 61–64.",
    "Phan et al., 2019": "Phan, D., Pradhan, N., & Jankowiak, M. (2019). Composable effects for "
    "flexible and accelerated probabilistic programming in NumPyro. arXiv:1912.11554.",
    "Sadil et al., 2019": "Sadil, P., Cowell, R. A., & Huber, D. E. (2019). A hierarchical "
    "Bayesian state trace analysis for assessing monotonicity while factoring out subject, item, "
    "and trial level dependencies. osf.io/ka7jv.",
    "Vehtari et al., 2017": "Vehtari, A., Gelman, A., & Gabry, J. (2017). Practical Bayesian model "
    "evaluation using leave-one-out cross-validation and WAIC. Statistics and Computing, 27, "
    "1413–1432.",
    "Yao et al., 2018": "Yao, Y., Vehtari, A., Simpson, D., & Gelman, A. (2018). Using stacking to "
    "average Bayesian predictive distributions. Bayesian Analysis, 13(3), 917–1007.",
}
_LEVELS = {"subject": "subject", "item": "item", "deviation": "subject-by-condition"}


def methods(result: sfm.Result) -> list[str]:
    """Paragraphs. A parameter that the fit left out is not mentioned, nor is its prior."""
    return [_model(result), _verdict(result), _order_pairs(result), _sampling(result)]


def references(text: str) -> list[str]:
    return [reference for citation, reference in REFERENCES.items() if citation in text]


def describe_pins(
    orders: sfm.Orders, names: tuple[str, str], if_none: str = "no pins or constraints"
) -> str:
    pins = {"lowest": orders.lowest, "highest": orders.highest}
    parts = [f"{label} {end}" for end, label in pins.items() if label is not None]
    for chains, where in (
        (orders.constraints, ""),
        (orders.x_constraints, f" on {names[0]} only"),
        (orders.y_constraints, f" on {names[1]} only"),
    ):
        parts += [" < ".join(chain) + where for chain in chains]
    return "; ".join(parts) or if_none


def _model(result: sfm.Result) -> str:
    data, priors, drawn = result.model.data, result.model.priors, result.posterior.draws
    likelihood = {
        2: "bivariate probit model",
        1: "bivariate model, probit for the binary measure and normal for the continuous one",
        0: "bivariate normal model",
    }[data.kinds.count("binary")]
    scales = {level: words for level, words in _LEVELS.items() if f"{level}_scale" in drawn}
    correlated = {
        level: words
        for level, words in {"trial": "trial", **_LEVELS}.items()
        if f"{level}_correlation" in drawn
    }
    terms = [f"Normal(0, {priors.effect_sd:g}) on each condition effect"]
    noise = {"noise": "trial noise"} if "noise_scale" in drawn else {}
    for level, words in (scales | noise).items():
        shape, rate = getattr(priors, f"{level}_scale")
        terms.append(f"Gamma({shape:g}, {rate:g}) on the {words} SDs")
    for level, words in correlated.items():
        each = "each condition’s" if level == "trial" else "the"
        terms.append(f"LKJ({getattr(priors, f'{level}_lkj'):g}) on {each} {words} correlation")
    sentences = [
        f"We analysed {data.n_trials:,} {'simulated ' * bool(data.simulation)}observations of "
        f"{_listed(list(data.names))}, from {len(data.subjects):,} "
        f"subject{'s' * (len(data.subjects) > 1)} in {len(data.conditions)} conditions, with a "
        f"hierarchical {likelihood} (Sadil et al., 2019), in State-Trace Explorer.",
        f"The unconstrained model had free condition effects and "
        f"{_listed(list(scales.values())) or 'no'} random effects.",
        f"It estimated {_listed(list(correlated.values())) or 'no'} correlations between the "
        "measures.",
        f"The priors were {_listed(terms)}. Normal priors are given by mean and SD, and gamma "
        "priors by shape and rate.",
    ]
    if "continuous" in data.kinds:
        sentences.append(
            "Priors apply to a continuous measure after centring it and dividing by twice its SD."
        )
    return " ".join(sentences)


def _verdict(result: sfm.Result) -> str:
    model, orders = result.model, result.model.orders
    return (
        f"The constraints on order ({describe_pins(orders, model.data.names, 'none')}) left "
        f"{orders.n_pairs:,} possible pair{'s' * (orders.n_pairs > 1)} of orders, "
        f"{orders.n_monotonic:,} of them monotonic. We called the trace "
        "non-monotonic if some pair of conditions crossed, one being higher on the first measure "
        f"and lower on the second, with posterior probability above {_threshold(result)}. "
        "We called it monotonic if the posterior "
        f"probability of monotonicity, given the constraints, was above {MONOTONIC_THRESHOLD}. "
        "Otherwise the result was inconclusive, as it also was without convergence, within two "
        "Monte Carlo errors of a threshold, or if the data contradicted a constraint, showed only "
        "a decreasing trace, or gave traces that did not overlap. Without a clear crossing, it was "
        "also inconclusive if a condition lacked a measure, or a floor or ceiling hid the order of "
        "a pair. The Bayes factor is the ratio "
        "of posterior to prior odds of monotonicity (Davis-Stober et al., 2016)."
    )


def _threshold(result: sfm.Result) -> str:
    value = sfm.probability_text(result.verdict.crossing_threshold)
    if result.unconstrained.checks is None:  # Saved in format 1, whose rule was another.
        return f"{value} (1 − 0.025/m, where m counts the pairs of conditions free to cross)"
    return (
        f"{value}, unless most subjects probably did not cross on that pair. That threshold was "
        f"found by simulation, to keep false alarms under {FALSE_ALARMS:.0%} for a monotonic truth"
    )


def _order_pairs(result: sfm.Result) -> str:
    model, priors = result.model, result.model.priors
    count = len(result.table)
    which = "each possible pair" if count == model.orders.n_pairs else "the likeliest pairs"
    among = "" if count == model.orders.n_pairs else f" of each kind ({count} in all)"
    effects = "shared by all subjects"
    if model.effects == "subject":
        effects = "for each subject"
    elif "gap_scale" in result.best.posterior.draws:
        effects = (
            "for each subject (each gap was the group’s times a log-normal factor of mean 1, with "
            "a Gamma({:g}, {:g}) prior on its log SD)".format(*priors.deviation_scale)
        )
    fixed = "the first fixed at 0" if priors.fix_first_gap else "none fixed"
    if result.by_subject is None:
        compared = (
            "Leaving out trials cannot compare orders in this design, so the pairs were ranked by "
            "their posterior probability in the unconstrained model."
        )
    else:
        compared = (
            "The fits were compared by WAIC and PSIS-LOO (Vehtari et al., 2017), and by "
            "PseudoBMA+ weights (Yao et al., 2018), overall and for each subject."
        )
    if result.correlation_test:
        compared += " The best pair was refitted with every correlation fixed at 0."
    return (
        f"We also fitted {which} of orders{among}, with ordered condition effects {effects} and "
        f"no subject-by-condition random effects. The priors were Normal({priors.lowest_mean:g}, "
        f"{priors.lowest_sd:g}) on the lowest effect, half-normal({priors.span_sd:g}) on the span "
        f"from lowest to highest, and Normal(0, {priors.gap_sd:.3g}) on the logits that share the "
        f"span among the gaps, with {fixed}. Other priors were as above. {compared}"
    )


def _sampling(result: sfm.Result) -> str:
    sampling, checks = result.sampling, result.diagnostics
    failed = int((~checks["converged"]).sum())
    outcome = f"{failed} of the {len(checks)} fits did not converge" if failed else "All converged"
    draws = " to ".join(dict.fromkeys(f"{n:,}" for n in checks["draws"].agg(["min", "max"])))
    return (
        "Models were written in NumPyro (Phan et al., 2019) and sampled with the No-U-Turn sampler "
        f"(Hoffman & Gelman, 2014), using {sampling.chains} chains, seed {result.random_seed} and "
        f"{draws} draws a fit after warm-up. Convergence required R-hat of at most "
        f"{sampling.max_r_hat:g} and a bulk effective sample size of at least {sampling.min_ess:,} "
        f"for the condition effects, SDs and correlations. {outcome}: the largest R-hat was "
        f"{checks['r_hat'].max():.3f}, the smallest effective sample size "
        f"{checks['ess'].min():,.0f}, and {checks['divergences'].sum():,} of "
        f"{checks['draws'].sum():,} draws diverged."
    )


def _listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
