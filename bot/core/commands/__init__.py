"""What each command and button does. `bot.core.routing` checks rights before any of it runs."""
