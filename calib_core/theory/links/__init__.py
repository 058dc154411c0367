"""What a loss's best score says about η: its link, the inverse, and whether it is recoverable or proper."""
