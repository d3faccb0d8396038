"""The moderator: a platform-free core, its store, and an adapter for each platform."""
