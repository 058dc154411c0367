"""The lecture: conditional risk, gap, hull, verdict, regret, rates and links. Start with `conditional`."""
