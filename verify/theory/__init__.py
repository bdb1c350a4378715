"""The models of the two texts: priors, prediction, regret, codes and updates."""
