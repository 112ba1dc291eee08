"""`auto` with no labels against UGFraud's SpEagle on YelpChi. Needs the `bench` extra."""

import pickle
from importlib.resources import files

import networkx as nx
import numpy as np

import detectcore
from detectcore import cache
from detectcore.attacks.honest import honest_log
from detectcore.lab.metrics import evaluate
from tests.benchmarks.datasets import real_answers, real_log
from tests.benchmarks.report import print_table, timed


def run(data, every=1):
    """`every` keeps one user in so many, for a quick check."""
    from sklearn.metrics import roc_auc_score

    whole = real_log(data, "yelpchi")
    ratings = whole.to_frame(np.flatnonzero(whole.user % every == 0))
    log, answers = detectcore.read_log(ratings, scale=whole.scale), real_answers(data, "yelpchi")

    detectcore.detect(honest_log(300))  # loads the compiled kernels
    cache.clear()
    seconds, result = timed(flag, log)
    peer_seconds, belief = timed(speagle, review_graph(ratings))
    peer_auc = float(roc_auc_score([answers[user] for user in belief], list(belief.values())))
    rows = [
        {"method": "auto", "seconds": seconds, "AUC": evaluate(result, answers).auc},
        {"method": "SpEagle", "seconds": peer_seconds, "AUC": peer_auc},
    ]
    print_table(f"{len(log):,} ratings, from memory to a score for every user", rows)
    print(f"\nauto is {peer_seconds / seconds:.0f}× faster (target 50×)")


def flag(log):
    result = detectcore.detect(log)
    result.users  # noqa: B018 (the table is built when first read)
    return result


def review_graph(ratings):
    """SpEagle's input, untimed, with the priors that its package supplies ready made."""
    users, reviews, items = pickle.loads((files("UGFraud") / "Yelp_Data/YelpChi/priors.pkl").read_bytes())
    graph = nx.Graph()
    graph.add_nodes_from((user, {"types": "user", "prior": users[user]}) for user in ratings["user"].unique())
    graph.add_nodes_from((item, {"types": "prod", "prior": items[item]}) for item in ratings["item"].unique())
    pairs = zip(ratings["user"], ratings["item"], strict=True)
    graph.add_edges_from((*pair, {"types": "review", "prior": reviews[pair]}) for pair in pairs)
    return graph


def speagle(graph):
    """With the parameters of the package's own demo."""
    from UGFraud.Detector.SpEagle import SpEagle

    author, product = (np.log([[1 - slip, slip], [slip, 1 - slip]]) for slip in (1e-5, 0.1))
    model = SpEagle(graph, {"u_r": author, "r_u": author, "r_p": product, "p_r": product})
    model.schedule("bfs")
    model.run_bp(max_iters=2, tol=1e-3)
    return model.classify()[0]
