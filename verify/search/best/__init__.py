"""The search for the best constant of a claim. Each case has a threshold, and the greatest is sought."""
