"""The app in a published site, where each reader's browser runs Python."""
