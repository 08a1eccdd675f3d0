"""Documents, sentences, photos and events."""
