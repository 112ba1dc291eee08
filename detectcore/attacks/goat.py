"""GOAT (Wu et al. 2021): items from a real user's neighbourhood, rated by a Wasserstein GAN."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.random import Generator

from detectcore.arrays import Floats, Ints
from detectcore.cache import stage
from detectcore.log.model import RatingLog
from detectcore.progress import report

if TYPE_CHECKING:
    from torch import Tensor

SELECTED_SHARE = 0.3
_NOISE = 2  # values for the profile, and as many again for each rating
_HIDDEN = 16
_PROFILES, _RATINGS_EACH = 64, 8
_ROUNDS, _CRITIC_STEPS = 150, 3
_CLIP = 0.5
_PULL_TO_ITEM_MEAN = 0.02


def goat_fillers(log: RatingLog, pool: Ints, counts: Ints, random: Generator) -> tuple[Ints, Floats]:
    """Items from `pool` and stars for one group's accounts, in runs of `counts`."""
    import torch

    free = np.zeros(log.n_items, dtype=bool)
    well_rated = log.item_mean >= log.stars.mean()
    profiles = []
    for count in counts:
        if free.sum() < count:  # an item is used once in a group, for as long as there are enough
            free[pool] = True
        nearby = _neighbourhood(log, count, random)
        spare = random.choice(np.flatnonzero(free), min(free.sum(), 4 * count), replace=False)
        offered = np.concatenate([nearby[free[nearby]], spare])
        offered = offered[np.sort(np.unique(offered, return_index=True)[1])]
        selected = offered[well_rated[offered]][: round(SELECTED_SHARE * count)]
        profile = np.resize(np.append(selected, offered[~np.isin(offered, selected)]), count)
        free[profile] = False
        profiles.append(profile)
    items = np.concatenate(profiles)
    taste = np.repeat(random.normal(size=(len(counts), _NOISE)), counts, axis=0)
    inputs = np.column_stack([log.item_mean[items] - 3, taste, random.normal(size=taste.shape)])
    weights = [torch.tensor(layer) for layer in _trained_generator(log)]
    return items, _generate(weights, torch.tensor(inputs, dtype=torch.float32)).numpy()[:, 0] + 3.0


def _neighbourhood(log: RatingLog, count: int, random: Generator) -> Ints:
    """A template user's items, then their neighbours in the graph of items rated by the same people."""
    own = log.item[log.ratings_by(log.user[random.integers(len(log), size=1)])]
    via = random.choice(own, 20 * count)
    raters = log.user[log.by_item[random.integers(log.item_start[via], log.item_start[via + 1])]]
    return np.append(random.permutation(own), log.item[_any_rating_by(log, raters, random)])


def _any_rating_by(log: RatingLog, users: Ints, random: Generator) -> Ints:
    return random.integers(log.user_start[users], log.user_start[users + 1])


@stage
def _trained_generator(log: RatingLog) -> tuple[Floats, ...]:
    """The generator's weights. One is trained for each log, so that a grid of attacks pays for it once."""
    import torch

    random, generator = np.random.default_rng(0), torch.Generator().manual_seed(0)

    def layers(*shapes: tuple[int, int]) -> list[Tensor]:  # the last row of each is its bias
        return [
            (0.3 * torch.randn(rows + 1, columns, generator=generator)).requires_grad_()
            for rows, columns in shapes
        ]

    writer = layers((1 + 2 * _NOISE, _HIDDEN), (_HIDDEN, 1))
    critic = layers((2, _HIDDEN), (_HIDDEN, _HIDDEN), (_HIDDEN, 1))
    writer_steps, critic_steps = torch.optim.RMSprop(writer, lr=0.003), torch.optim.RMSprop(critic, lr=0.01)

    def batch() -> tuple[Tensor, Tensor, Tensor]:
        """Item means, some real users' ratings of those items, and the generator's."""
        users = log.user[random.integers(len(log), size=(_PROFILES, 1))].repeat(_RATINGS_EACH, axis=1)
        chosen = _any_rating_by(log, users, random)[..., None]
        means, real = torch.tensor(np.array([log.item_mean[log.item[chosen]], log.stars[chosen]]) - 3).float()
        taste = torch.randn(_PROFILES, 1, _NOISE, generator=generator).expand(-1, _RATINGS_EACH, -1)
        noise = torch.randn(taste.shape, generator=generator)
        return means, real, _generate(writer, torch.cat([means, taste, noise], -1))

    def realism(means: Tensor, ratings: Tensor) -> Tensor:
        profiles = _layer(critic[0], torch.cat([means, ratings - means], -1)).relu().mean(1)
        return _layer(critic[2], _layer(critic[1], profiles).relu()).mean()

    for round_ in range(_ROUNDS):
        report("Training GOAT's generator", round_ / _ROUNDS)
        for _ in range(_CRITIC_STEPS):
            means, real, fake = batch()
            critic_steps.zero_grad()
            torch.autograd.backward(realism(means, fake.detach()) - realism(means, real))
            critic_steps.step()
            for layer in critic:
                layer.data.clamp_(-_CLIP, _CLIP)
        means, _, fake = batch()
        writer_steps.zero_grad()
        torch.autograd.backward(_PULL_TO_ITEM_MEAN * ((fake - means) ** 2).mean() - realism(means, fake))
        writer_steps.step()
    return tuple(layer.detach().numpy() for layer in writer)


def _generate(weights: Sequence[Tensor], inputs: Tensor) -> Tensor:
    """Stars less 3. The first input is the item's mean, less 3 too."""
    return (inputs[..., :1] + _layer(weights[1], _layer(weights[0], inputs).tanh())).clamp(-2, 2)


def _layer(weights: Tensor, inputs: Tensor) -> Tensor:
    return inputs @ weights[:-1] + weights[-1]
