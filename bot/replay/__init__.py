"""What the bot would have done with a chat, found without touching a platform or the live database."""
