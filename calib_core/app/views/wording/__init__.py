"""The sentences that the panels show, each computed from the state that it describes."""
