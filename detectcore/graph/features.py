"""What the GCN knows about each user (KC-GCN, section 3.2.1)."""

import numpy as np

from detectcore.arrays import Floats
from detectcore.cache import stage
from detectcore.graph.pairs import require_times
from detectcore.graph.weights import UserGraph
from detectcore.log.model import RatingLog

# Added before taking the log, in the order of the columns.
_FLOORS = np.array([0.001, 0.01, 0.001, 0.001])


@stage
def lifetime_share(log: RatingLog) -> Floats:
    """ULP (eq. 7): the time from each user's first rating to their last, as a share of the log's."""
    time, rates = require_times(log), log.user_count > 0
    starts = log.user_start[:-1][rates]
    lifetime = np.zeros(log.n_users)
    lifetime[rates] = np.maximum.reduceat(time, starts) - np.minimum.reduceat(time, starts)
    return lifetime / (np.ptp(time) or 1)


def log_features(log: RatingLog, graph: UserGraph) -> Floats:
    """Users × 4: the logs of ULP, UNNRS, UNNPS and UNNS."""
    columns = lifetime_share(log), graph.synchrony, graph.overlap, graph.similarity
    return np.log(np.column_stack(columns) + _FLOORS)
