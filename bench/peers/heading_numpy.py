"""The two-cue heading likelihood in numpy and SciPy: exactly, and by the paper's simulation.

Both work on a participant's trials at once, and keep whatever does not depend on P(C).
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import brentq, minimize_scalar
from scipy.special import expit, i0e, i1e, logit

Array = NDArray[np.float64]
Branches = tuple[Array, Array]  # each trial's density if xi were 1, and if it were 0
MODELS = ("MI", "SS", "MA", "MS", "PM")


@dataclass(frozen=True)
class Trials:
    """Columns, with a row for each trial. An error is the response minus that signal's mean."""

    visual_error: Array
    visual_kappa: Array
    inertial_error: Array
    inertial_kappa: Array


def prepare(trials: pd.DataFrame, unisensory: pd.DataFrame) -> Trials:
    columns = []
    for cue in ("visual", "inertial"):
        own = unisensory[unisensory.cue == cue].set_index("condition").loc[trials.condition]
        heading = np.radians(trials[f"{cue}_deg"].to_numpy())
        mean = np.arctan2(own.beta1.to_numpy() * np.sin(heading), np.cos(heading))
        columns.append(np.radians(trials.response_deg.to_numpy() - own.beta0_deg.to_numpy()) - mean)
        columns.append(own.gamma0.to_numpy() - own.gamma1.to_numpy() * np.abs(np.sin(2 * heading)))
    return Trials(*(column[:, None] for column in columns))


@cache
def gauss_rule(nodes: int) -> tuple[Array, Array]:
    points, weights = np.polynomial.legendre.leggauss(nodes)
    return 0.5 + 0.5 * points, 0.5 * weights


class Exact:
    """The trapezoid rule round the circle, and Gauss's rule where the integrand jumps or nearly does.

    Nodes at d and -d share their geometry, and angles are unit vectors, which spares the trigonometry.
    """

    def __init__(self, trials: Trials, circle_nodes: int, gauss_nodes: int) -> None:
        self.trials = trials
        self.kv, self.ki, self.gauss_nodes = trials.visual_kappa, trials.inertial_kappa, gauss_nodes
        self.vx, self.vy = self.kv * np.cos(trials.visual_error), self.kv * np.sin(trials.visual_error)
        self.ix, self.iy = self.ki * np.cos(trials.inertial_error), self.ki * np.sin(trials.inertial_error)
        self.i0v, self.i0i = i0e(self.kv), i0e(self.ki)
        self.log_i0s = np.log(self.i0v * self.i0i) + self.kv + self.ki
        self.step = 2 * np.pi / circle_nodes
        difference = (np.arange(circle_nodes // 2) + 0.5) * self.step
        self.cos, self.sin = np.cos(difference), np.sin(difference)
        self.fx, self.fy, kappa = self.fuse(self.cos, self.sin)
        self.ratio = i0e(kappa) * np.exp(kappa - self.log_i0s)
        self.terms = self.linear_terms(self.cos, self.sin)
        self.fused = self.joint(self.terms, self.fx, self.fy)
        self.visual, self.inertial = self.lone(self.cos, self.sin)

    def fuse(self, cos: Array, sin: Array) -> tuple[Array, Array, Array]:
        x, y = self.kv + self.ki * cos, self.ki * sin
        kappa = np.sqrt(x * x + y * y)
        return x / kappa, y / kappa, kappa

    def linear_terms(self, cos: Array, sin: Array) -> tuple[Array, Array, Array, Array]:
        return self.vx + self.ix * cos, self.ix * sin, -self.iy * sin, self.vy + self.iy * cos

    def folded(self, even: Array, odd: Array) -> Array:
        even -= self.log_i0s + 2 * np.log(2 * np.pi)
        total: Array = np.exp(even + odd)
        total += np.exp(even - odd)
        return total

    def joint(self, terms: tuple[Array, Array, Array, Array], x: Array, y: Array) -> Array:
        return self.folded(terms[0] * x + terms[1] * y, terms[2] * x + terms[3] * y)

    def lone(self, cos: Array, sin: Array) -> Branches:
        return self.folded(self.vx + self.ix * cos, self.iy * sin), self.folded(
            self.ix + self.vx * cos, self.vy * sin
        )

    def averaged(self, x: Array, y: Array) -> Array:
        scale = 1 / np.sqrt(x * x + y * y)
        density: Array = self.joint(self.terms, x * scale, y * scale).sum(axis=1) * self.step
        return density

    def fused_at(self, differences: Array, weights: Array) -> Array:
        cos, sin = np.cos(differences), np.sin(differences)
        density: Array = self.joint(self.linear_terms(cos, sin), *self.fuse(cos, sin)[:2]) @ weights
        return density

    def integrated(self) -> Array:
        """Where the kappas are close, the fused signal swings round near pi, so nodes crowd toward it."""
        density: Array = self.fused.sum(axis=1) * self.step
        close = (np.abs(np.log(self.kv / self.ki)) < 0.6)[:, 0] & (self.fused[:, -1] > 1e-12 * density)
        if close.any():
            points, weights = gauss_rule(96)
            few = Exact(Trials(*(column[close] for column in vars(self.trials).values())), 2, 0)
            density[close] = few.fused_at(np.pi * (1 - points**4), 4 * np.pi * points**3 * weights)
        return density

    def selected(self, p_common: float) -> Branches:
        target, kappa, least = self.log_i0s - logit(p_common), self.kv + self.ki, np.abs(self.kv - self.ki)
        for _ in range(4):  # Newton's method, for the fused kappa at even odds
            scaled = i0e(kappa)
            kappa = np.clip(
                kappa - (kappa + np.log(scaled) - target) * scaled / i1e(kappa),
                least + 1e-9,
                self.kv + self.ki,
            )
        edge = np.arccos(np.clip((kappa**2 - self.kv**2 - self.ki**2) / (2 * self.kv * self.ki), -1, 1))
        points, weights = gauss_rule(self.gauss_nodes)
        fused, outer = self.fused_at(edge * points, weights) * edge[:, 0], edge + (np.pi - edge) * points
        visual, inertial = self.lone(np.cos(outer), np.sin(outer))
        return fused + visual @ weights * (np.pi - edge[:, 0]), fused + inertial @ weights * (
            np.pi - edge[:, 0]
        )

    def branches(self, model: str, p_common: float) -> Branches:
        if model == "MI":
            return (self.integrated(),) * 2
        if model == "SS":
            visual, inertial = np.exp(self.vx - self.kv) / self.i0v, np.exp(self.ix - self.ki) / self.i0i
            return visual[:, 0] / (2 * np.pi), inertial[:, 0] / (2 * np.pi)
        if model == "MS":
            return self.selected(p_common)
        odds = p_common / (1 - p_common) * self.ratio
        if model == "MA":
            x, y = odds * self.fx, odds * self.fy
            return self.averaged(x + 1, y), self.averaged(x + self.cos, y + self.sin)
        two_causes = self.step / (1 + odds)
        fused = np.einsum("ij,ij,ij->i", self.fused, odds, two_causes)
        lone = [np.einsum("ij,ij->i", joint, two_causes) for joint in (self.visual, self.inertial)]
        return fused + lone[0], fused + lone[1]

    def log_densities(self, model: str, p_common: float, xi: float) -> Array:
        visual, inertial = self.branches(model, p_common)
        return np.log(xi * visual + (1 - xi) * inertial)

    def best_over_xi(self, model: str, p_common: float) -> float:
        visual, inertial = self.branches(model, p_common)
        gap = visual - inertial

        def slope(xi: float) -> float:
            return float((gap / (inertial + xi * gap)).sum())

        low, high = 1e-12, 1 - 1e-12
        xi = low if slope(low) <= 0 else high if slope(high) >= 0 else brentq(slope, low, high, xtol=1e-6)
        return float(np.log(inertial + xi * gap).sum())

    def fit(self, model: str) -> float:
        """The highest log-likelihood, by vestib's own grid of log odds and then Brent's method."""
        if model in ("MI", "SS"):
            return self.best_over_xi(model, 0.5)
        grid = [-10, -6, *np.linspace(-4.5, 4.5, 46 if model == "MS" else 7), 6.5, 9, 14]
        heights = [self.best_over_xi(model, expit(log_odds)) for log_odds in grid]
        top = int(np.argmax(heights))
        found = minimize_scalar(
            lambda log_odds: -self.best_over_xi(model, expit(log_odds)),
            bounds=(grid[max(top - 1, 0)], grid[min(top + 1, len(grid) - 1)]),
            options={"xatol": 1e-3},
        )
        return max(heights[top], -float(found.fun))


def simulated_log_densities(
    trials: Trials, p_common: float, xi: float, random: np.random.Generator, samples: int = 1000
) -> dict[str, Array]:
    """Every model from the same signals, in single precision, with angles measured from the response."""
    shape = (len(trials.visual_kappa), samples)
    kv, ki = trials.visual_kappa.astype(np.float32), trials.inertial_kappa.astype(np.float32)
    visual = random.vonmises(-trials.visual_error, trials.visual_kappa, shape).astype(np.float32)
    inertial = random.vonmises(-trials.inertial_error, trials.inertial_kappa, shape).astype(np.float32)
    x, y = kv * np.cos(visual) + ki * np.cos(inertial), kv * np.sin(visual) + ki * np.sin(inertial)
    kappa, fused = np.sqrt(x * x + y * y), np.arctan2(y, x)
    odds = np.exp(kappa - kv - ki) * i0e(kappa) * (p_common / (1 - p_common) / (i0e(kv) * i0e(ki)))
    lone = np.where(random.random(shape, np.float32) < xi, visual, inertial)
    responses = {
        "MI": fused,
        "SS": lone,
        "MA": np.arctan2(odds * y / kappa + np.sin(lone), odds * x / kappa + np.cos(lone)),
        "MS": np.where(odds >= 1, fused, lone),
        "PM": np.where(random.random(shape, np.float32) * (1 + odds) < odds, fused, lone),
    }
    densities = {}
    for model, errors in responses.items():
        width = 1.06 * samples**-0.2 * errors.std(axis=1, keepdims=True)
        kernels = np.exp(np.maximum(-0.5 * (errors / width) ** 2, -80))
        densities[model] = np.log(kernels.mean(axis=1) / (width[:, 0] * np.sqrt(2 * np.pi)))
    return densities
