"""Where each scale of the spectrum lies in a row of features, coarsest first."""

from itertools import accumulate, pairwise

WINDOW = 400
HOP = 100  # the paper's 1,200 windows of a 10 s recording
POOLS = (5, 2, 1)
LENGTHS = tuple(WINDOW // 2 // pool for pool in POOLS)
SCALES = tuple(slice(start, end) for start, end in pairwise(accumulate(LENGTHS, initial=0)))
