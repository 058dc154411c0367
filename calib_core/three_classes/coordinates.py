"""For each rule, coordinates of the scores in which the first class is top, and the moves that a search makes in them.

The coordinates are the very arguments of φ. So every kink or jump of the risk lies where one of them is constant,
a grid over two of them holds every corner, and a move that keeps one fixed follows a ridge and never stalls on it.
An array of points has the three coordinates on its first axis.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from calib_core._util.arrays import Array, Index, Mask
from calib_core.three_classes.margin import FAR, Margin

Phi = Callable[[Array], Array]
_FINE = 8
# A point that is this far from best for every distribution of a coarse lattice is best for none.
_HOPELESS = 0.25
_BOTH_WAYS = np.array([-1.0, 1.0])[:, None]
# Each column names the coordinate that is kept fixed along a line, and then the two that move.
_TURNS = np.array([[0, 1, 2], [1, 2, 0], [2, 0, 1]])


class Coordinates(ABC):
    @property
    @abstractmethod
    def lines(self) -> int:
        """How many lines through a point a search moves along."""

    def unit(self, margin: Margin) -> float:
        return margin.unit

    @abstractmethod
    def losses(self, phi: Phi, x: Array) -> Array:
        """The loss for each class."""

    def scores(self, x: Array) -> Array:
        return x

    def is_allowed(self, x: Array) -> Mask:
        """Whether these are scores, with the first class top."""
        return np.asarray((x[0] >= x[1]) & (x[0] >= x[2]))

    @abstractmethod
    def scan(self, margin: Margin) -> Array:
        """Points that cover all scores. Not all need be allowed."""

    def hopeful(self, losses: Array) -> Index:
        """Which of these loss vectors may be best for some weights."""
        risks = lattice(16).T @ losses
        return np.flatnonzero((risks - risks.min(axis=1, keepdims=True)).min(axis=0) < _HOPELESS)

    @abstractmethod
    def neighbours(self, x: Array, step: Array, unit: float) -> Array:
        """Of shape (3, 2·lines, points): both ways along each line, by its own row of `step`.

        A step is a share of the coordinate's size plus `unit`.
        """


def moved(value: Array, step: Array, unit: float) -> Array:
    """Both ways, on the last axis but one."""
    return np.asarray(value + _BOTH_WAYS * step * (unit + np.abs(value)))


class _Linked(Coordinates, ABC):
    """Any two coordinates give the third."""

    @property
    def lines(self) -> int:
        """One for each coordinate that is kept fixed, and the two along which the first class ties."""
        return 5

    def third(self, one: Array, other: Array) -> Array:
        return -(one + other)

    def size(self, value: Array) -> Array:
        """Of two coordinates, the one of smaller size is moved and the other follows, so that no digits are lost."""
        return np.abs(value)

    @abstractmethod
    def level_with_second(self, place: Array) -> Array:
        """The points at which the first two classes tie. `place` is what `place_of` gives for them."""

    def place_of(self, x: Array) -> Array:
        return np.asarray(x[2])

    def mirrored(self, x: Array) -> Array:
        """With the last two classes swapped."""
        return x[[0, 2, 1]]

    def scan(self, margin: Margin) -> Array:
        units = {self.unit(margin), margin.unit}
        nodes, fine = (np.unique(np.concatenate([margin.nodes(it, n) for it in units])) for n in (1, _FINE))
        one, other = (each.ravel() for each in np.meshgrid(nodes, nodes))
        pairs, level = np.array([one, other, self.third(one, other)]), self.level_with_second(fine)
        return np.hstack([*(np.roll(pairs, shift, axis=0) for shift in range(3)), level, self.mirrored(level)])

    def neighbours(self, x: Array, step: Array, unit: float) -> Array:
        fixed, one, other = x[_TURNS][:, :, None]
        leads = self.size(one) <= self.size(other)
        lead = moved(np.where(leads, one, other), step[:3, None], unit)
        follower = self.third(fixed, lead)
        found = np.empty((3, 5, *lead.shape[1:]))
        parts = fixed + 0 * lead, np.where(leads, lead, follower), np.where(leads, follower, lead)
        found[_TURNS, np.arange(3)] = parts
        places = np.array([self.place_of(x), self.place_of(self.mirrored(x))])[:, None]
        level = self.level_with_second(moved(places, step[3:5, None], unit))
        found[:, 3], found[:, 4] = level[:, 0], self.mirrored(level[:, 1])
        return found.reshape(3, -1, x.shape[1])


class Centred(_Linked):
    """The scores themselves, which sum to 0."""

    def losses(self, phi: Phi, x: Array) -> Array:
        values = phi(-x)
        return np.asarray(values[[1, 2, 0]] + values[[2, 0, 1]])

    def level_with_second(self, place: Array) -> Array:
        return np.array([-place / 2, -place / 2, place])


class Differences(_Linked):
    """v₂ − v₃, v₃ − v₁ and v₁ − v₂."""

    def losses(self, phi: Phi, x: Array) -> Array:
        return np.asarray(phi(x)[[2, 0, 1]] + phi(-x)[[1, 2, 0]])

    def scores(self, x: Array) -> Array:
        # Around the middle score, so that a small difference survives beside a huge one.
        return np.where(x[0] >= 0, [x[2], 0 * x[0], -x[0]], [-x[1], x[0], 0 * x[0]])

    def is_allowed(self, x: Array) -> Mask:
        return np.asarray((x[2] >= 0) & (x[1] <= 0))

    def level_with_second(self, place: Array) -> Array:
        return np.array([-place, place, 0 * place])

    def place_of(self, x: Array) -> Array:
        return np.asarray(x[1])

    def mirrored(self, x: Array) -> Array:
        return -x[[0, 2, 1]]


class Logits(_Linked):
    """The log-odds of the three softmax probabilities."""

    def unit(self, margin: Margin) -> float:
        """The softmax has a scale of its own, whatever the loss's is."""
        return margin.unit if 0.2 < margin.unit < 2 else 0.5

    def losses(self, phi: Phi, x: Array) -> Array:
        return phi(x)

    def scores(self, x: Array) -> Array:
        return -np.logaddexp(0, -x)

    def size(self, value: Array) -> Array:
        return value

    @property
    def lines(self) -> int:
        """One more: for a loss of large scale, the risk has a ridge where the last two classes are nearly level."""
        return super().lines + 1

    def _with_first_at(self, first: Array, lead: Array) -> Array:
        """`lead` is the second class's score less the third's."""
        own, rest = -np.logaddexp(0, -first), -np.logaddexp(0, first)
        second, third = rest - np.logaddexp(0, -lead), rest - np.logaddexp(0, lead)
        return np.array([first, second - np.logaddexp(own, third), third - np.logaddexp(own, second)])

    def scan(self, margin: Margin) -> Array:
        nodes = margin.nodes(margin.unit, _FINE)
        return np.hstack([super().scan(margin), self._with_first_at(nodes, 0 * nodes)])

    def neighbours(self, x: Array, step: Array, unit: float) -> Array:
        _, second, third = self.scores(x)
        along = self._with_first_at(moved(x[0], step[-1], unit), second - third)
        return np.concatenate([super().neighbours(x, step, unit), along], axis=1)

    def third(self, one: Array, other: Array) -> Array:
        """NaN where the two probabilities leave nothing."""
        high, low = np.maximum(one, other), np.minimum(one, other)
        rest, small = -np.logaddexp(0, high), -np.logaddexp(0, -low)
        with np.errstate(all="ignore"):
            left = np.maximum(rest + np.log(-np.expm1(small - rest)), 2 * np.minimum(low, -FAR))
        return np.asarray(left - np.logaddexp(rest + high, small))

    def level_with_second(self, place: Array) -> Array:
        # Each has the probability (1 − σ(place))/2, whose odds are 1/(1 + 2·e^place).
        each = -np.logaddexp(0, place + np.log(2))
        return np.array([each, each, place])


class _Unlinked(Coordinates, ABC):
    """The scores themselves. `GROUPS` are the classes that move together."""

    GROUPS: tuple[tuple[int, ...], ...]

    @property
    def lines(self) -> int:
        return len(self.GROUPS)

    def neighbours(self, x: Array, step: Array, unit: float) -> Array:
        found = np.repeat(x[:, None], 2 * len(self.GROUPS), axis=1)
        for at, group in enumerate(self.GROUPS):
            found[list(group), 2 * at : 2 * at + 2] += moved(x[group[0]], step[at], unit) - x[group[0]]
        return np.asarray(np.minimum(found, found[0]))


class BehindTheTop(_Unlinked):
    """The top score is 0."""

    GROUPS = ((1,), (2,), (1, 2))

    def losses(self, phi: Phi, x: Array) -> Array:
        return phi(np.array([-np.maximum(x[1], x[2]), x[1], x[2]]))

    def scan(self, margin: Margin) -> Array:
        """The last score counts only for its own class, so it goes wherever φ is least below the second."""
        nodes = margin.nodes(margin.unit, 2 * _FINE)
        second = nodes[nodes <= 0]
        last = second[least_so_far(margin(second))]
        return np.hstack([[0 * second, second, last], [0 * second, last, second]])


class Free(_Unlinked):
    """Each score has a risk of its own, as for two classes."""

    GROUPS = ((0,), (1,), (2,), (0, 1), (0, 2), (0, 1, 2))

    def losses(self, phi: Phi, x: Array) -> Array:
        wrong = phi(-x)
        return np.asarray(phi(x) + wrong[[1, 2, 0]] + wrong[[2, 0, 1]])

    def scan(self, margin: Margin) -> Array:
        """A grid over three scores would be too large. So this gives the best nodes for each of many distributions."""
        nodes, weights = margin.nodes(margin.unit, _FINE // 2), lattice(48)
        own = weights[:, :, None] * margin(nodes) + (1 - weights[:, :, None]) * margin(-nodes)
        own += 1e-12 * np.log1p(np.abs(nodes) / margin.unit)
        below = least_so_far(own[1:])
        top = (own[0] + np.take_along_axis(own[1:], below, axis=-1).sum(axis=0)).argmin(axis=-1)
        return np.asarray(nodes[np.vstack([top, below[:, np.arange(top.size), top]])])


def least_so_far(values: Array) -> Index:
    """Along the last axis, the place of the least value up to each place. In a tie the later one wins."""
    is_record = values <= np.minimum.accumulate(values, axis=-1)
    return np.maximum.accumulate(np.where(is_record, np.arange(values.shape[-1]), 0), axis=-1)


def lattice(steps: int) -> Array:
    """All distributions whose probabilities are multiples of 1/steps, with the classes on the first axis.

    >>> lattice(1).T.tolist()
    [[0.0, 0.0, 1.0], [0.0, 1.0, 0.0], [1.0, 0.0, 0.0]]
    """
    first, up_to_second = np.triu_indices(steps + 1)
    return np.array([first, up_to_second - first, steps - up_to_second]) / steps
