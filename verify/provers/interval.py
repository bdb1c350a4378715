from verify.provers.goal import Goal, NotProved


def prove(goal: Goal, work: int) -> None:
    raise NotProved("no interval proof was found")
