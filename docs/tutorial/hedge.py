import numpy as np


def loss_bound(eta, best_loss, experts):
    return (eta * best_loss + np.log(experts)) / (1 - np.exp(-eta))


def stable_loss_bound(eta, best_loss, experts):
    share = -np.expm1(-eta)
    return best_loss * (eta / share) + np.log(experts) / share
